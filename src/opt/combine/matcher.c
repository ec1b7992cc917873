// The decision trees made from the files in rules/.
#include "opt/combine/rewrite.h"

#include "rules/combine.inc"

Value rewrite(Builder *builder, const Instruction *instruction) {
    return combine_by_rules(builder, instruction);
}

// Applies the rules in rules/expand.rules.
#include "codegen/legalize/legalizer.h"
#include "opt/combine/rewrite.h"

static bool has_ctlz(const Builder *builder, Value value) {
    const Function *function = builder->function;
    return function->target->is_native(function->target, OP_CTLZ, type_of(function, value));
}

#include "rules/legalize.inc"

// An expansion may use any operation but the one that it replaces, so the builder's rules may form only these, which
// are never expanded.
static bool is_basic(const Builder *builder, const Instruction *instruction) {
    Opcode opcode = instruction->opcode;
    bool is_expansion = builder->depth == 0;
    return is_expansion || (opcode >= OP_ADD && opcode <= OP_ICMP) || (opcode >= OP_TRUNC && opcode <= OP_SEXT) ||
           opcode == OP_SELECT;
}

Value expand_operation(Legalizer *legalizer, Instruction instruction) {
    Builder builder = *legalizer->builder;
    builder.may_create = is_basic;
    return expand_by_rules(&builder, &instruction);
}

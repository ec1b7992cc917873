// The parts of constant folding. Each takes a pure instruction whose operands are constants, and gives a constant or
// none. With a vector type, operands and result are splats.
#pragma once

#include "analysis/value_facts.h"
#include "base/wide.h"
#include "opt/combine/builder.h"

// Whether the bits of `value`, an integer, pointer or float, are known and fit in a Wide.
static inline bool is_foldable_number(const Function *function, Value value) {
    Opcode opcode = opcode_of(function, value);
    return opcode == OP_CONSTANT || opcode == OP_FLOAT_CONSTANT ||
           (opcode == OP_WIDE_CONSTANT && type_width(type_of(function, value)) <= WIDE_BITS);
}

Wide wide_of(const Function *function, Value number);

Value fold_integers(Function *function, const Instruction *instruction);
Value fold_floats(Function *function, const Instruction *instruction);

// Whether a poison operand makes the result poison, and is not read as zero. Scalar replacement joins neighbouring
// fields in one integer by zext and masks, and poison in one field must not spread to the others.
static inline bool folds_to_poison(Opcode opcode) {
    return propagates_poison(opcode) && opcode != OP_ZEXT && opcode != OP_AND;
}

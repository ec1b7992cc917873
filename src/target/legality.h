// Which operations a legalized function may hold. The whole contract is in codegen/legalize/legalize.h.
#pragma once

#include "ir/extension.h"
#include "target/target.h"

static inline Type word_type(const Function *function) {
    return integer_type(function->target->word_bits);
}

// The word, and the float and vector types that have registers. A pointer counts as a word.
static inline bool is_register_type(const Function *function, Type type) {
    if (SAME(type, word_type(function)) || type_is_pointer(type)) return true;
    return (type_is_float(type) || type_is_vector(type)) && function->target->is_native(function->target, OP_PHI, type);
}

// Whether selection takes a pure instruction whose operands are legal. Looks at their types alone. Only the
// legalizer makes operations on vectors, so this refuses them all.
bool operation_is_legal(const Function *function, const Instruction *instruction);

// The intrinsics that stay calls. A declaration's `intrinsic` field holds one of these; see called_intrinsic.
#pragma once

#include "ir/function.h"

typedef enum {
    INTRINSIC_NONE,
#define INTRINSIC(identifier, name, shape, effects) INTRINSIC_##identifier,
#include "ir/intrinsics.def"
#undef INTRINSIC
    INTRINSIC_UNKNOWN, // any other llvm.* function: it passes through the optimizer, and a back end refuses it
    // The rest never stay calls, and their declarations are removed from the start.
    INTRINSIC_DEBUG_RECORD,
    INTRINSIC_FIRST_OPCODE, // plus an Opcode
} Intrinsic;

// Without "llvm." and type suffixes.
const char *intrinsic_name(Intrinsic intrinsic);

// The types that a call must have, in the notation of intrinsics.def.
const char *intrinsic_shape(Intrinsic intrinsic);

// What a symbol's name makes it; INTRINSIC_NONE unless the name starts with "llvm.".
Intrinsic intrinsic_named(String name);

// The binary opcode that joins the lanes in a call of llvm.vector.reduce.*, or OP_ERASED for any other name.
Opcode reduction_named(String name);

// The last word of the name of that intrinsic.
const char *reduction_name(Opcode join);

// Adds to a declaration's attributes those that the intrinsic always has.
void add_intrinsic_attributes(Intrinsic intrinsic, FunctionAttributes *attributes);

// Whether it works on each lane of its first argument apart.
static inline bool intrinsic_is_lanewise(Intrinsic intrinsic) {
    return intrinsic >= INTRINSIC_SMUL_FIX && intrinsic <= INTRINSIC_CONVERT_FROM_FP16;
}

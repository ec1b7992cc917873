// Floats as the C library has them: the constants of the types whose arithmetic the host has, and routines' names.
#pragma once

#include "ir/instruction.h"
#include "ir/type.h"

static inline bool is_evaluable_float(Type type) {
    return type_kind(type) == KIND_FLOAT || type_kind(type) == KIND_DOUBLE;
}

// The representation of `number`, rounded to an evaluable type.
static inline uint64_t float_bits(Type type, double number) {
    union {
        double number;
        uint64_t bits;
    } wide = {number};
    union {
        float number;
        uint32_t bits;
    } narrow = {(float)number};
    return type_kind(type) == KIND_DOUBLE ? wide.bits : narrow.bits;
}

static inline double float_number(Type type, uint64_t bits) {
    union {
        uint64_t bits;
        double number;
    } wide = {bits};
    union {
        uint32_t bits;
        float number;
    } narrow = {(uint32_t)bits};
    return type_kind(type) == KIND_DOUBLE ? wide.number : narrow.number;
}

// The routine that does an operation on doubles, or null.
static inline const char *math_function_name(Opcode opcode) {
    switch (opcode) {
    case OP_FREM: return "fmod";
    case OP_MINNUM: return "fmin";
    case OP_MAXNUM: return "fmax";
    default: return opcode_has(opcode, TRAIT_INTRINSIC) ? opcode_name(opcode) : NULL;
    }
}

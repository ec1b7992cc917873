// Constants. Each is uniqued within its function, so equal constants are the same Value.
#pragma once

#include "ir/function.h"

// Uniques any constant that has no operands.
Value unique_constant(Function *function, Instruction constant);

// An integer, a pointer or a splat of either, of any width: `bits` is truncated or zero-extended to fit.
Value integer_constant(Function *function, Type type, uint64_t bits);

// The same, but sign-extended to a width above 64.
Value signed_constant(Function *function, Type type, int64_t number);

// An integer or float of any width, from enough words, lowest first. Bits beyond the width are ignored.
Value constant_from_words(Function *function, Type type, const uint64_t *words);

static inline Value boolean_constant(Function *function, bool truth) {
    return integer_constant(function, TYPE_I1, truth);
}

// A float of up to 64 bits, or a splat of one, from its representation.
Value float_constant(Function *function, Type type, uint64_t bits);

// Of any type.
Value zero_constant(Function *function, Type type);

static inline Value undef_constant(Function *function, Type type) {
    return unique_constant(function, (Instruction){OP_UNDEF, .type = type});
}

static inline Value poison_constant(Function *function, Type type) {
    return unique_constant(function, (Instruction){OP_POISON, .type = type});
}

// In a legalized function its type is an integer.
Value global_constant(Function *function, const Symbol *symbol, int32_t offset);

// An array, struct or vector. Equal members give a splat, zero, undef or poison where one exists.
Value aggregate_constant(Function *function, Type type, const Value *members, uint32_t count);

// A constant of another function or pool of the module, as one of `function`. None if it holds an expression.
Value import_constant(Function *function, const Function *source, Value constant);

// One member of a constant array, struct or vector of `source`, as a constant of `function`; none as above.
Value constant_member(Function *function, const Function *source, Value constant, uint64_t index);

static inline bool is_constant(const Function *function, Value value) {
    return opcode_has(opcode_of(function, value), TRAIT_CONSTANT);
}

// An integer or pointer of up to 64 bits, or a splat of one.
static inline bool is_integer_constant(const Function *function, Value value) {
    return opcode_of(function, value) == OP_CONSTANT;
}

static inline bool is_undefined(const Function *function, Value value) {
    return opcode_of(function, value) == OP_UNDEF || opcode_of(function, value) == OP_POISON;
}

// Of an OP_CONSTANT or OP_FLOAT_CONSTANT.
static inline uint64_t constant_bits(const Function *function, Value value) {
    const Instruction *constant = instruction_of(function, value);
    return (uint64_t)constant->high << 32 | constant->low;
}

static inline int64_t constant_signed(const Function *function, Value value) {
    Type type = type_of(function, value);
    unsigned width = type_has_pointers(type) ? type_lane_bits(function->module, type) : type_width(type);
    return sign_extend(constant_bits(function, value), width);
}

static inline bool is_constant_equal_to(const Function *function, Value value, uint64_t bits) {
    return is_integer_constant(function, value) && constant_bits(function, value) == bits;
}

// One 64-bit word of a number of any width; 0 beyond its end.
uint64_t constant_word(const Function *function, Value value, uint32_t index);

// Whether `value` is a constant whose bits are all zero.
bool is_zero_constant(const Function *function, Value value);

static inline bool names_symbol(const Function *function, Value value) {
    return opcode_of(function, value) == OP_GLOBAL || opcode_of(function, value) == OP_BLOCK_ADDRESS;
}

// Of a value that names one.
static inline Symbol *global_symbol(const Function *function, Value value) {
    return symbol_at(function->module, instruction_of(function, value)->low);
}

// Whether `object` is an address in a constant variable.
static inline bool is_constant_object(const Function *function, Value object) {
    const Symbol *symbol = opcode_of(function, object) == OP_GLOBAL ? global_symbol(function, object) : NULL;
    return symbol && symbol->is_constant && !symbol->is_written_elsewhere;
}

static inline int32_t global_offset(const Function *function, Value value) {
    return (int32_t)instruction_of(function, value)->high;
}

// The record that an instruction's `extra` field names.
static inline const void *extra_data(const Function *function, Value value) {
    return interned_data(function->module, (Interned){instruction_of(function, value)->extra});
}

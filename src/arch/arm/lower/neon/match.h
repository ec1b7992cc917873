// What the patterns of vector arithmetic share.
#pragma once

#include "arch/arm/lower/neon/neon.h"

typedef struct {
    Selector *selector;
    const Function *function;
    Value root;
    Opcode opcode;
    Type type;
    Value left, right; // commutative operations are tried both ways round
} Match;

// Forms for unsigned and for signed lanes.
typedef LaneForms SignedForms[2];

#define BY_SIGN(shape, name)                                                                                           \
    { shape(name##_U), shape(name##_S) }

static inline Value input(const Match *match, Value value, uint32_t position) {
    return operand(match->function, value, position);
}

static inline Operand in(const Match *match, Value value) {
    return vector_operand(match->selector, value);
}

static inline bool is(const Match *match, Value value, Opcode opcode) {
    return opcode_of(match->function, value) == opcode;
}

static inline bool folds(const Match *match, Value value, Opcode opcode) {
    return is(match, value, opcode) && can_fold(match->selector, value);
}

static inline Type type_in(const Match *match, Value value) {
    return type_of(match->function, value);
}

static inline bool emit_root(const Match *match, unsigned opcode, Operand *operands, unsigned count) {
    operands[0] = result_operand(match->selector, match->root);
    emit_neon(match->selector, opcode, operands, count);
    return true;
}

// Defines the root, and gives true.
#define GIVE(match, opcode, ...)                                                                                       \
    emit_root(match, opcode, (Operand[]){{0}, __VA_ARGS__}, 1 + COUNT_OF(((Operand[]){__VA_ARGS__})))

// An extension costs nothing in its users, so it folds however many it has.
static inline bool is_extension(const Match *match, Value value) {
    return is(match, value, OP_ZEXT) || is(match, value, OP_SEXT);
}

static inline bool are_extended_alike(const Match *match, Value one, Value other) {
    return is_extension(match, one) && is(match, other, opcode_of(match->function, one));
}

// Of a shift by one constant that lies within the lane, that constant; or else -1.
static inline int32_t shift_amount(const Match *match, Value shift) {
    Value amount = input(match, shift, 1);
    bool fits = is_integer_constant(match->function, amount) &&
                constant_bits(match->function, amount) < type_width(type_in(match, shift));
    return fits ? (int32_t)constant_bits(match->function, amount) : -1;
}

// The amount of a right shift that folds, or else 0.
static inline int32_t right_shift(const Match *match, Value value) {
    return folds(match, value, OP_LSHR) || folds(match, value, OP_ASHR) ? MAX(shift_amount(match, value), 0) : 0;
}

static inline bool has_constant(const Match *match, Value value, int64_t number) {
    Value right = input(match, value, 1);
    return is_integer_constant(match->function, right) && constant_signed(match->function, right) == number;
}

static inline bool is_inversion(const Match *match, Value value) {
    return is(match, value, OP_XOR) && has_constant(match, value, -1);
}

// Each of these defines the root and returns true, if its pattern fits.

// sums.c
bool select_multiplication(const Match *match);
bool select_pairwise(const Match *match);
bool select_accumulation(const Match *match);
bool select_widening_sum(const Match *match);
bool select_negation(const Match *match);
bool select_spread(const Match *match);
bool select_distance(const Match *match);

// logic.c
bool select_by_mask(const Match *match, Value mask, Value chosen, Value other);
bool select_logic(const Match *match);
bool select_exchange(const Match *match);
bool select_inversion(const Match *match);
bool select_comparison(const Match *match);

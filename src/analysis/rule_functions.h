// The functions of the rule language's expressions, and the macros with which generated matchers walk a tree.
// docs/rules.md describes them. Every function is total, so that it means the same to the prover.
#pragma once

#include "analysis/value_facts.h"
#include "ir/floats.h"

#ifndef RULE_FACTS
#define RULE_FACTS(context, value) value_facts((context)->function, value)
#endif

// Thousands of places read an inner operand, and each seldom runs, so there the code is kept short.
__attribute__((pure)) Value rule_operand(const Function *function, const Instruction *user, uint32_t position);

#define RULE_PATH(path, value)                                                                                         \
    Value v##path = value;                                                                                             \
    const Instruction *i##path = instruction_of(function, v##path)
#define RULE_RESOLVED_OPERAND(path, user, position) RULE_PATH(path, (user)->operands[position])
#define RULE_OPERAND(path, user, position) RULE_PATH(path, resolve(function, (user)->operands[position]))
#define RULE_INNER_OPERAND(path, user, position) RULE_PATH(path, rule_operand(function, user, position))
#define RULE_LIST_OPERAND(path, user, position)                                                                        \
    RULE_PATH(path, (position) < (user)->high                                                                          \
                        ? resolve(function, function->operand_pool.items[(user)->low + (position)])                    \
                        : NO_VALUE)

static inline uint64_t rule_wrap(uint64_t number, unsigned width) {
    return number & UINT64_MAX >> (-width & 63);
}

__attribute__((pure)) unsigned rule_pointer_width(const Function *function, Type type);

static inline unsigned rule_width(const Function *function, Type type) {
    return type_has_pointers(type) ? rule_pointer_width(function, type) : type_width(type);
}

// Whether an OP_CONSTANT or OP_WIDE_CONSTANT is `literal`, wrapped or sign-extended to its type.
__attribute__((pure)) bool equals_literal(const Function *function, const Instruction *constant, int64_t literal);

// A wide constant's `low` is zero.
static inline bool is_literal(const Function *function, const Instruction *constant, int64_t literal) {
    return (literal < 0 || constant->low <= literal) && equals_literal(function, constant, literal);
}

__attribute__((pure)) bool is_float_literal(const Function *function, Value constant, double literal);

static inline bool rule_less(uint64_t a, uint64_t b) {
    return a < b;
}

static inline uint64_t rule_divide(uint64_t a, uint64_t b) {
    return b ? a / b : 0;
}

static inline uint64_t rule_remainder(uint64_t a, uint64_t b) {
    return b ? a % b : a;
}

static inline uint64_t rule_divide_signed(int64_t a, int64_t b) {
    return b == -1 ? -(uint64_t)a : b ? (uint64_t)(a / b) : 0;
}

static inline uint64_t rule_remainder_signed(int64_t a, int64_t b) {
    return (uint64_t)(b == -1 ? 0 : b ? a % b : a);
}

static inline uint64_t rule_shift_left(uint64_t number, uint64_t amount) {
    return amount < 64 ? number << amount : 0;
}

static inline uint64_t rule_shift_right(uint64_t number, uint64_t amount) {
    return amount < 64 ? number >> amount : 0;
}

static inline uint64_t rule_shift_right_signed(int64_t number, uint64_t amount) {
    return (uint64_t)(number >> MIN(amount, 63));
}

static inline bool rule_is_mask(uint64_t number) {
    return number && !(number & (number + 1));
}

static inline bool rule_is_shifted_mask(uint64_t number) {
    return number && rule_is_mask(number | (number - 1));
}

static inline uint64_t rule_min(uint64_t a, uint64_t b) {
    return MIN(a, b);
}

static inline uint64_t rule_max(uint64_t a, uint64_t b) {
    return MAX(a, b);
}

static inline uint64_t rule_signed_min(int64_t a, int64_t b) {
    return (uint64_t)MIN(a, b);
}

static inline uint64_t rule_signed_max(int64_t a, int64_t b) {
    return (uint64_t)MAX(a, b);
}

static inline bool rule_in_range(int64_t number, int64_t low, int64_t high) {
    return low <= number && number <= high;
}

static inline bool rule_exceeds(unsigned __int128 number, unsigned width) {
    return number >> width != 0;
}

static inline bool rule_exceeds_signed(__int128 number, unsigned width) {
    return number != sign_extend((uint64_t)number, width);
}

static inline bool rule_holds(uint64_t predicate, uint64_t a, uint64_t b, unsigned width) {
    a = rule_wrap(a, width);
    b = rule_wrap(b, width);
    bool is_less = predicate & PREDICATE_SIGNED ? sign_extend(a, width) < sign_extend(b, width) : a < b;
    return predicate & (a == b ? OUTCOME_EQUAL : is_less ? OUTCOME_LESS : OUTCOME_GREATER);
}

// The numbers for which a comparison with `bound` holds are one run, which may wrap. These give its ends.
static inline uint64_t rule_first_true(uint64_t predicate, uint64_t bound, unsigned width) {
    if (predicate & OUTCOME_LESS && predicate != ICMP_NE)
        return predicate & PREDICATE_SIGNED ? UINT64_C(1) << (width - 1) : 0;
    return bound + !(predicate & OUTCOME_EQUAL);
}

static inline uint64_t rule_last_true(uint64_t predicate, uint64_t bound, unsigned width) {
    return ~rule_first_true(swapped_predicate((unsigned)predicate), ~bound, width);
}

// Whether the comparison holds for some numbers and not for all.
static inline bool rule_is_proper(uint64_t predicate, uint64_t bound, unsigned width) {
    return rule_wrap(rule_last_true(predicate, bound, width) + 1 - rule_first_true(predicate, bound, width), width) !=
           0;
}

// Whether a double is zero or a normal float.
static inline bool rule_fits_float(uint64_t bits) {
    return !(bits << 1) || (!(bits & low_mask(29)) && rule_in_range(bits >> 52 & 2047, 1023 - 126, 1023 + 127));
}

// Whether a float or double lies between 2^-60 and 2^60 in size, so that products and reciprocals of such are normal.
static inline bool rule_is_moderate(uint64_t bits, unsigned width) {
    if (width == 32) return rule_in_range(bits >> 23 & 255, 127 - 60, 127 + 60);
    return width == 64 && rule_in_range(bits >> 52 & 2047, 1023 - 60, 1023 + 60);
}

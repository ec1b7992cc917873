// The functions of the rule language's expressions, and the macros with which generated matchers walk a tree.
// docs/rules.md describes them. Every function is total, so that it means the same to the prover.
#pragma once

#include "analysis/value_facts.h"
#include "ir/floats.h"

#ifndef RULE_FACTS
#define RULE_FACTS(context, value) value_facts((context)->function, value)
#endif

#define RULE_OPERAND(path, user, position)                                                                             \
    Value v##path = resolve(function, (user)->operands[position]);                                                     \
    const Instruction *i##path = instruction_of(function, v##path)

#define RULE_LIST_OPERAND(path, user, position)                                                                        \
    Value v##path = (position) < (user)->high                                                                          \
                        ? resolve(function, function->operand_pool.items[(user)->low + (position)])                    \
                        : NO_VALUE;                                                                                    \
    const Instruction *i##path = instruction_of(function, v##path)

static inline uint64_t rule_wrap(uint64_t number, unsigned width) {
    return number & UINT64_MAX >> (-width & 63);
}

static inline unsigned rule_width(const Function *function, Type type) {
    if (!type_has_pointers(type)) return type_width(type);
    return type_address_space(type) ? type_lane_bits(function->module, type) : function->module->layout.pointer_bits;
}

// Whether an OP_CONSTANT or OP_WIDE_CONSTANT is `literal`, wrapped or sign-extended to its type.
bool is_wide_literal(const Function *function, const Instruction *constant, int64_t literal);

static inline bool is_literal(const Function *function, const Instruction *constant, int64_t literal) {
    if (UNLIKELY(constant->opcode == OP_WIDE_CONSTANT)) return is_wide_literal(function, constant, literal);
    uint64_t bits = (uint64_t)constant->high << 32 | constant->low;
    if (literal == 0 || literal == 1) return bits == (uint64_t)literal;
    return bits == rule_wrap((uint64_t)literal, rule_width(function, constant->type));
}

static inline bool is_float_literal(const Function *function, Value constant, double literal) {
    Type type = type_of(function, constant);
    return is_evaluable_float(type) && constant_bits(function, constant) == float_bits(type, literal);
}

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

// What is known of the number in an integer or pointer: its bits, and its unsigned and signed ranges.
//
// Facts hold of every lane that is not poison. Types of more than 64 bits have none.
#pragma once

#include "ir/constant.h"

// Ranges include both ends.
typedef struct {
    uint64_t zeros, ones;
    uint64_t lowest, highest;
    int64_t signed_lowest, signed_highest;
} Facts;

// Remembers facts, in the function's scratch arena, for a pass during which the graph is whole. It starts zeroed.
typedef struct FactCache {
    uint32_t *positions; // in `items`, from 1, by value
    uint32_t value_count;
    uint32_t forgotten; // positions up to this are stale
    VECTOR(Facts) items;
} FactCache;

// Needed when an instruction loses a flag or changes its meaning.
static inline void forget_facts(FactCache *cache) {
    cache->forgotten = cache->items.count;
}

// Looks a few definitions deep, and through no phi, so the graph may be half built.
Facts value_facts(Function *function, Value value);

// The same where `given`, a value that it may be computed from, has the facts `assumed`.
Facts facts_given(Function *function, Value value, Value given, Facts assumed);

// Looks deeper than value_facts, and through phis. With a null cache it is value_facts.
Facts cached_facts(Function *function, FactCache *cache, Value value);

// Lets each field inform the others. Facts that contradict each other give none.
Facts tighten_facts(Facts facts, unsigned width);

// Whether the facts allow every number of that width.
static inline bool are_vacuous(Facts facts, unsigned width) {
    return !(facts.zeros | facts.ones | facts.lowest) && facts.highest == low_mask(width) &&
           (uint64_t)facts.signed_highest - (uint64_t)facts.signed_lowest == facts.highest;
}

// The number of leading bits that equal the sign bit, itself included.
static inline unsigned count_sign_bits(Facts facts, unsigned width) {
    uint64_t low = (uint64_t)(facts.signed_lowest ^ facts.signed_lowest >> 63);
    uint64_t high = (uint64_t)(facts.signed_highest ^ facts.signed_highest >> 63);
    return width - bit_length(low | high);
}

// Whether `value` is a power of two.
bool has_single_bit(const Function *function, Value value);

// Whether `value` is surely neither poison nor undef.
bool is_never_poison(const Function *function, Value value);

// Whether `value` can be poison only when `other` is too.
bool poison_implies(const Function *function, Value value, Value other);

// Whether a run of the block of `value` to its end has undefined behaviour if `value` is poison.
bool poison_is_undefined_in_block(const Function *function, Value value);

// Whether the result is poison if any operand is.
static inline bool propagates_poison(Opcode opcode) {
    return (opcode >= OP_ADD && opcode < OP_PHI) || opcode == OP_EXTRACT_VALUE || opcode == OP_EXTRACT_ELEMENT ||
           opcode == OP_REDUCE;
}

// For an OP_GLOBAL. An offset that leaves the symbol may lead anywhere.
bool global_is_never_null(const Function *function, Value address);

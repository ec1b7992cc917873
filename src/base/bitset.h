// Sets of small numbers with a fixed bound.
#pragma once

#include "base/arena.h"

typedef struct {
    uint64_t *words;
    uint32_t word_count;
} BitSet;

// An empty set that can hold the numbers below `bound`.
static inline BitSet bitset_create(Arena *arena, uint32_t bound) {
    uint32_t word_count = bound / 64 + 1;
    return (BitSet){NEW_ARRAY(arena, uint64_t, word_count), word_count};
}

static inline bool bitset_contains(BitSet set, uint32_t number) {
    return set.words[number / 64] >> (number % 64) & 1;
}

// Returns whether `number` is new to the set.
static inline bool bitset_add(BitSet set, uint32_t number) {
    bool is_new = !bitset_contains(set, number);
    set.words[number / 64] |= UINT64_C(1) << (number % 64);
    return is_new;
}

// Arithmetic on the bits of one word.
#pragma once

#include "base/common.h"

// The low `width` bits set; `width` is at most 64.
static inline uint64_t low_mask(unsigned width) {
    return width >= 64 ? UINT64_MAX : (UINT64_C(1) << width) - 1;
}

// Reads the low `width` bits, 1 to 64, as a signed number.
static inline int64_t sign_extend(uint64_t bits, unsigned width) {
    return (int64_t)(bits << (64 - width)) >> (64 - width);
}

// Right for the lowest number too.
static inline uint64_t magnitude_of(int64_t number) {
    return number < 0 ? -(uint64_t)number : (uint64_t)number;
}

// One key for a map or a sort, which `high` orders first.
static inline uint64_t pair_key(uint32_t high, uint32_t low) {
    return (uint64_t)high << 32 | low;
}

static inline bool is_power_of_two(uint64_t value) {
    return value != 0 && (value & (value - 1)) == 0;
}

static inline unsigned count_trailing_zeros(uint64_t value) {
    return value ? (unsigned)__builtin_ctzll(value) : 64;
}

static inline unsigned count_leading_zeros(uint64_t value) {
    return value ? (unsigned)__builtin_clzll(value) : 64;
}

static inline unsigned count_ones(uint64_t value) {
    return (unsigned)__builtin_popcountll(value);
}

// The number of bits needed to write `value`.
static inline unsigned bit_length(uint64_t value) {
    return 64 - count_leading_zeros(value);
}

// `alignment` is a power of two.
static inline uint64_t align_up(uint64_t value, uint64_t alignment) {
    return (value + alignment - 1) & ~(alignment - 1);
}

// The number that gives 1 when multiplied by `odd`, by Newton's iteration.
static inline uint64_t inverse_of_odd(uint64_t odd) {
    uint64_t inverse = odd;
    while (inverse * odd != 1) inverse *= 2 - inverse * odd;
    return inverse;
}

static inline uint32_t rotate_right(uint32_t value, unsigned amount) {
    return value >> (amount & 31) | value << (-amount & 31);
}

// The lowest number divided by -1 is itself, where C's division would trap.
static inline int64_t wrapping_quotient(int64_t dividend, int64_t divisor) {
    return divisor == -1 ? (int64_t)(0 - (uint64_t)dividend) : dividend / divisor;
}

// Stirs `value` into a running hash. All bits of the result are usable.
static inline uint64_t hash_mix(uint64_t hash, uint64_t value) {
    hash = (hash ^ value) * UINT64_C(0x9e3779b97f4a7c15);
    return hash ^ hash >> 32;
}

// Visits the positions of the set bits of a word, lowest first.
#define FOR_EACH_BIT(position, word)                                                                                   \
    for (uint64_t rest_##position = (word), position;                                                                  \
         rest_##position && (position = (uint64_t)__builtin_ctzll(rest_##position), true);                             \
         rest_##position &= rest_##position - 1)

// Two's complement integers of 1 to 256 bits, passed by value. Operands of one operation have the same width, and
// results wrap to it.
#pragma once

#include "base/bits.h"

enum { WIDE_WORDS = 4, WIDE_BITS = WIDE_WORDS * 64 };

typedef struct {
    uint64_t words[WIDE_WORDS]; // lowest first; bits beyond the width are zero
    unsigned width;
} Wide;

// Truncates or zero-extends.
Wide wide_resize(Wide number, unsigned width);
Wide wide_sign_extend(Wide number, unsigned width);

static inline Wide wide_from(uint64_t bits, unsigned width) {
    return (Wide){{bits & low_mask(width)}, width};
}

static inline bool wide_bit(Wide number, unsigned position) {
    return number.words[position / 64] >> position % 64 & 1;
}

static inline bool wide_is_negative(Wide number) {
    return wide_bit(number, number.width - 1);
}

static inline bool wide_is_zero(Wide number) {
    return !(number.words[0] | number.words[1] | number.words[2] | number.words[3]);
}

static inline bool wide_equals(Wide a, Wide b) {
    return memcmp(a.words, b.words, sizeof a.words) == 0;
}

bool wide_is_less(Wide a, Wide b, bool is_signed);

// The ends of the signed or unsigned range.
Wide wide_lowest(unsigned width, bool is_signed);
Wide wide_highest(unsigned width, bool is_signed);

Wide wide_not(Wide number);
Wide wide_and(Wide a, Wide b);
Wide wide_or(Wide a, Wide b);
Wide wide_xor(Wide a, Wide b);
Wide wide_negate(Wide number);
Wide wide_magnitude(Wide number);
Wide wide_add(Wide a, Wide b);
Wide wide_subtract(Wide a, Wide b);
Wide wide_multiply(Wide a, Wide b);

typedef struct {
    Wide quotient, remainder;
} WideDivision;

// Rounds toward zero. `divisor` is not zero.
WideDivision wide_divide(Wide dividend, Wide divisor, bool is_signed);

// Any amount is allowed.
Wide wide_shift_left(Wide number, unsigned amount);
Wide wide_shift_right(Wide number, unsigned amount, bool is_signed);

unsigned wide_bit_length(Wide number);
unsigned wide_trailing_zeros(Wide number);
unsigned wide_count_ones(Wide number);

// Reverses the order of the groups of `group` bits: 1 for bits, 8 for bytes.
Wide wide_reverse(Wide number, unsigned group);

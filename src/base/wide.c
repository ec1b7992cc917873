// Schoolbook arithmetic on a fixed number of words. Only division by more than one word goes bit by bit.
#include "base/wide.h"

Wide wide_resize(Wide number, unsigned width) {
    for (unsigned index = 0; index < WIDE_WORDS; index++)
        number.words[index] &= width > index * 64 ? low_mask(width - index * 64) : 0;
    number.width = width;
    return number;
}

Wide wide_sign_extend(Wide number, unsigned width) {
    return wide_is_negative(number) ? wide_not(wide_resize(wide_not(number), width)) : wide_resize(number, width);
}

bool wide_is_less(Wide a, Wide b, bool is_signed) {
    if (is_signed && wide_is_negative(a) != wide_is_negative(b)) return wide_is_negative(a);
    for (unsigned index = WIDE_WORDS; index--;)
        if (a.words[index] != b.words[index]) return a.words[index] < b.words[index];
    return false;
}

Wide wide_lowest(unsigned width, bool is_signed) {
    return wide_shift_left(wide_from(is_signed, width), width - 1);
}

Wide wide_highest(unsigned width, bool is_signed) {
    return wide_not(wide_lowest(width, is_signed));
}

Wide wide_not(Wide number) {
    for (unsigned index = 0; index < WIDE_WORDS; index++) number.words[index] = ~number.words[index];
    return wide_resize(number, number.width);
}

Wide wide_and(Wide a, Wide b) {
    for (unsigned index = 0; index < WIDE_WORDS; index++) a.words[index] &= b.words[index];
    return a;
}

Wide wide_or(Wide a, Wide b) {
    for (unsigned index = 0; index < WIDE_WORDS; index++) a.words[index] |= b.words[index];
    return a;
}

Wide wide_xor(Wide a, Wide b) {
    for (unsigned index = 0; index < WIDE_WORDS; index++) a.words[index] ^= b.words[index];
    return a;
}

Wide wide_negate(Wide number) {
    return wide_subtract(wide_from(0, number.width), number);
}

Wide wide_magnitude(Wide number) {
    return wide_is_negative(number) ? wide_negate(number) : number;
}

static Wide add_with_carry(Wide a, Wide b, unsigned __int128 carry) {
    for (unsigned index = 0; index < WIDE_WORDS; index++) {
        carry += (unsigned __int128)a.words[index] + b.words[index];
        a.words[index] = (uint64_t)carry;
        carry >>= 64;
    }
    return wide_resize(a, a.width);
}

Wide wide_add(Wide a, Wide b) {
    return add_with_carry(a, b, 0);
}

Wide wide_subtract(Wide a, Wide b) {
    return add_with_carry(a, wide_not(b), 1);
}

Wide wide_multiply(Wide a, Wide b) {
    Wide product = {0};
    for (unsigned row = 0; row < WIDE_WORDS; row++) {
        unsigned __int128 carry = 0;
        for (unsigned column = 0; row + column < WIDE_WORDS; column++) {
            carry += (unsigned __int128)a.words[row] * b.words[column] + product.words[row + column];
            product.words[row + column] = (uint64_t)carry;
            carry >>= 64;
        }
    }
    return wide_resize(product, a.width);
}

static WideDivision divide_unsigned(Wide dividend, Wide divisor) {
    unsigned width = dividend.width;
    if (width <= 64)
        return (WideDivision){wide_from(dividend.words[0] / divisor.words[0], width),
                              wide_from(dividend.words[0] % divisor.words[0], width)};
    WideDivision result = {wide_from(0, width), dividend};
    for (int shift = (int)wide_bit_length(dividend) - (int)wide_bit_length(divisor); shift >= 0; shift--) {
        Wide multiple = wide_shift_left(divisor, (unsigned)shift);
        if (wide_is_less(result.remainder, multiple, false)) continue;
        result.remainder = wide_subtract(result.remainder, multiple);
        result.quotient.words[shift / 64] |= UINT64_C(1) << shift % 64;
    }
    return result;
}

WideDivision wide_divide(Wide dividend, Wide divisor, bool is_signed) {
    if (!is_signed) return divide_unsigned(dividend, divisor);
    WideDivision result = divide_unsigned(wide_magnitude(dividend), wide_magnitude(divisor));
    if (wide_is_negative(dividend) != wide_is_negative(divisor)) result.quotient = wide_negate(result.quotient);
    if (wide_is_negative(dividend)) result.remainder = wide_negate(result.remainder);
    return result;
}

static uint64_t word_at(const Wide *number, int64_t index) {
    return index >= 0 && index < WIDE_WORDS ? number->words[index] : 0;
}

// The bits of `number` from `start` on, where those outside it are zero.
static Wide bits_from(Wide number, int64_t start) {
    Wide result;
    for (unsigned index = 0; index < WIDE_WORDS; index++) {
        int64_t first = (start >> 6) + index;
        unsigned __int128 pair = (unsigned __int128)word_at(&number, first + 1) << 64 | word_at(&number, first);
        result.words[index] = (uint64_t)(pair >> (start & 63));
    }
    result.width = number.width;
    return wide_resize(result, number.width);
}

Wide wide_shift_left(Wide number, unsigned amount) {
    return bits_from(number, -(int64_t)amount);
}

Wide wide_shift_right(Wide number, unsigned amount, bool is_signed) {
    if (is_signed && wide_is_negative(number)) return wide_not(bits_from(wide_not(number), amount));
    return bits_from(number, amount);
}

unsigned wide_bit_length(Wide number) {
    for (unsigned index = WIDE_WORDS; index--;)
        if (number.words[index]) return index * 64 + bit_length(number.words[index]);
    return 0;
}

unsigned wide_trailing_zeros(Wide number) {
    for (unsigned index = 0; index < WIDE_WORDS; index++)
        if (number.words[index]) return index * 64 + count_trailing_zeros(number.words[index]);
    return number.width;
}

unsigned wide_count_ones(Wide number) {
    unsigned count = 0;
    for (unsigned index = 0; index < WIDE_WORDS; index++) count += count_ones(number.words[index]);
    return count;
}

Wide wide_reverse(Wide number, unsigned group) {
    Wide result = wide_from(0, number.width);
    for (unsigned from = 0; from < number.width; from += group) {
        unsigned to = number.width - group - from;
        result.words[to / 64] |= (number.words[from / 64] >> from % 64 & low_mask(group)) << to % 64;
    }
    return result;
}

// Compares wide integers with the compiler's own of 128 bits, and checks identities at the widths beyond.
#include "unit.h"

#include "base/wide.h"

typedef unsigned __int128 Unsigned;

static Wide random_wide(uint64_t *seed, unsigned width) {
    Wide number = {.width = WIDE_BITS};
    for (unsigned index = 0; index < WIDE_WORDS; index++) number.words[index] = *seed = hash_mix(*seed, 1);
    *seed = hash_mix(*seed, 2);
    return wide_shift_right(wide_resize(number, width), *seed % 2 ? 0 : (unsigned)(*seed >> 8) % width, true);
}

static Unsigned native(Wide number, bool is_signed) {
    number = is_signed ? wide_sign_extend(number, 128) : number;
    return (Unsigned)number.words[1] << 64 | number.words[0];
}

static void assert_is(Wide number, Unsigned expected) {
    assert_true(native(number, false) == (expected << (128 - number.width) >> (128 - number.width)));
}

TEST(agrees_with_native_arithmetic) {
    uint64_t seed = 1;
    for (unsigned turn = 0; turn < 20000; turn++) {
        unsigned width = turn % 127 + 1;
        Wide a = random_wide(&seed, width);
        Wide b = random_wide(&seed, width);
        Unsigned x = native(a, false), y = native(b, false);
        __int128 signed_x = (__int128)native(a, true), signed_y = (__int128)native(b, true);
        unsigned amount = (unsigned)(seed % width);
        assert_is(wide_add(a, b), x + y);
        assert_is(wide_subtract(a, b), x - y);
        assert_is(wide_multiply(a, b), x * y);
        assert_is(wide_shift_left(a, amount), x << amount);
        assert_is(wide_shift_right(a, amount, false), x >> amount);
        assert_is(wide_shift_right(a, amount, true), (Unsigned)(signed_x >> amount));
        assert_int_equal(wide_is_less(a, b, false), x < y);
        assert_int_equal(wide_is_less(a, b, true), signed_x < signed_y);
        if (!y) continue;
        assert_is(wide_divide(a, b, false).quotient, x / y);
        assert_is(wide_divide(a, b, true).quotient, (Unsigned)(signed_x / signed_y));
        assert_is(wide_divide(a, b, true).remainder, (Unsigned)(signed_x % signed_y));
    }
}

TEST(identities_hold_up_to_the_widest) {
    uint64_t seed = 2;
    for (unsigned turn = 0; turn < 4000; turn++) {
        unsigned width = 129 + turn % 128;
        Wide a = random_wide(&seed, width);
        Wide b = wide_or(random_wide(&seed, width), wide_from(1, width));
        WideDivision division = wide_divide(a, b, false);
        assert_true(wide_is_less(division.remainder, b, false));
        assert_true(wide_equals(wide_add(wide_multiply(division.quotient, b), division.remainder), a));
        assert_int_equal(wide_count_ones(a) + wide_count_ones(wide_not(a)), width);
        assert_int_equal(wide_trailing_zeros(wide_reverse(a, 1)), width - wide_bit_length(a));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(agrees_with_native_arithmetic),
                                       cmocka_unit_test(identities_hold_up_to_the_widest)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

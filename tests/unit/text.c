#include "unit.h"

#include "base/text.h"

TEST(splitting_keeps_empty_fields) {
    String rest = STRING("a,,bc");
    assert_true(string_is(string_split(&rest, ','), "a"));
    assert_true(string_is(string_split(&rest, ','), ""));
    assert_true(string_is(string_split(&rest, ','), "bc"));
    assert_int_equal(rest.length, 0);
}

TEST(extreme_numbers_are_printed) {
    Arena arena = {0};
    Buffer buffer = {.arena = &arena};
    buffer_append_signed(&buffer, INT64_MIN);
    buffer_append_byte(&buffer, ' ');
    buffer_append_unsigned(&buffer, UINT64_MAX);
    assert_true(string_is(buffer_string(&buffer), "-9223372036854775808 18446744073709551615"));
    arena_destroy(&arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(splitting_keeps_empty_fields),
        cmocka_unit_test(extreme_numbers_are_printed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

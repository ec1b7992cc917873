#include "unit.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <thimble.h>

static const char good[] = "target triple = \"thumbv7m-none-eabi\"\n"
                           "define i32 @f(i32 %x) { %y = call i32 @g(i32 %x) ret i32 %y }\n"
                           "define i32 @g(i32 %x) { %y = mul i32 %x, %x ret i32 %y }";

typedef struct {
    unsigned warnings, errors;
    char last[200];
} Diagnostics;

static void collect(void *context, ThimbleSeverity severity, const char *message) {
    Diagnostics *diagnostics = context;
    ++*(severity == THIMBLE_ERROR ? &diagnostics->errors : &diagnostics->warnings);
    snprintf(diagnostics->last, sizeof diagnostics->last, "%s", message);
}

static ThimbleStatus compile_text(const char *text, ThimbleOptions options, ThimbleOutput *output) {
    return thimble_compile(&(ThimbleInput){"x.ll", text, strlen(text)}, 1, &options, output);
}

TEST(an_error_is_located_and_leaves_no_output) {
    Diagnostics diagnostics = {0};
    ThimbleOutput output;
    ThimbleOptions options = {.diagnose = collect, .context = &diagnostics};
    assert_int_equal(compile_text("\nnonsense", options, &output), THIMBLE_BAD_INPUT);
    assert_null(output.bytes);
    assert_int_equal(diagnostics.errors, 1);
    assert_memory_equal(diagnostics.last, "x.ll:2:1: error:", 16);
}

TEST(a_warning_does_not_stop_the_compilation) {
    Diagnostics diagnostics = {0};
    ThimbleOutput output;
    ThimbleOptions options = {.features = "+embroidery", .diagnose = collect, .context = &diagnostics};
    assert_int_equal(compile_text(good, options, &output), THIMBLE_SUCCESS);
    assert_int_equal(diagnostics.warnings, 1);
    assert_non_null(strstr(diagnostics.last, "embroidery"));
    free(output.bytes);
}

TEST(wrong_options_are_refused) {
    ThimbleOutput output;
    assert_int_equal(compile_text(good, (ThimbleOptions){.level = 99}, &output), THIMBLE_BAD_OPTIONS);
    assert_int_equal(compile_text(good, (ThimbleOptions){.float_abi = "firm"}, &output), THIMBLE_BAD_OPTIONS);
    assert_int_equal(thimble_compile(NULL, 0, NULL, &output), THIMBLE_BAD_OPTIONS);
}

static void *compile_repeatedly(void *output) {
    for (int i = 0; i < 50; i++) {
        free(((ThimbleOutput *)output)->bytes);
        compile_text("define", (ThimbleOptions){0}, output);
        compile_text(good, (ThimbleOptions){.threads = 2}, output);
    }
    return NULL;
}

TEST(threads_get_the_same_object) {
    ThimbleOutput expected, outputs[4] = {0};
    pthread_t threads[4];
    assert_int_equal(compile_text(good, (ThimbleOptions){0}, &expected), THIMBLE_SUCCESS);
    assert_memory_equal(expected.bytes, "\177ELF", 4);
    for (int i = 0; i < 4; i++) pthread_create(&threads[i], NULL, compile_repeatedly, &outputs[i]);
    for (int i = 0; i < 4; i++) {
        pthread_join(threads[i], NULL);
        assert_int_equal(outputs[i].size, expected.size);
        assert_memory_equal(outputs[i].bytes, expected.bytes, expected.size);
        free(outputs[i].bytes);
    }
    free(expected.bytes);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_error_is_located_and_leaves_no_output),
        cmocka_unit_test(a_warning_does_not_stop_the_compilation),
        cmocka_unit_test(wrong_options_are_refused),
        cmocka_unit_test(threads_get_the_same_object),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

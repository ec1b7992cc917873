// Bad IR is refused with a message that names its place and its cause, and damaged IR never does worse than that.
#include "ir/verify.h"
#include "unit.h"
#include "llvm/print.h"
#include "llvm/read.h"
#include "llvm/write.h"

typedef struct {
    String input;
    Module module;
    Arena arena, scratch;
    Buffer bitcode;
} Trial;

static void read_and_write(void *argument) {
    Trial *trial = argument;
    module_initialize(&trial->module);
    read_module(&trial->module, "in", trial->input, &(ReadOptions){.joins_blocks = true});
    FOR_EACH_SYMBOL(symbol, &trial->module) {
        if (!symbol->source) continue;
        symbol->body = read_body(symbol, &trial->arena, &trial->scratch);
        verify_function(symbol->body, FAILURE_INTERNAL);
    }
    print_module(&trial->module, &(Buffer){.arena = &trial->arena});
    write_bitcode(&trial->module, &trial->bitcode);
}

// The bitcode of an input that is accepted goes to `keep`.
static Failure try_input(String input, Arena *keep, String *bitcode) {
    Trial trial = {input, .bitcode = {.arena = &trial.arena}};
    Failure failure = {0};
    if (attempt(read_and_write, &trial, &failure) && keep) *bitcode = string_copy(keep, buffer_string(&trial.bitcode));
    module_destroy(&trial.module);
    arena_destroy(&trial.arena);
    arena_destroy(&trial.scratch);
    return failure;
}

static void expect_refusal(String input, const char *place, const char *cause) {
    Failure failure = try_input(input, NULL, NULL);
    if (failure.kind != FAILURE_INPUT || !strstr(failure.message, place) || !strstr(failure.message, cause))
        fail_msg("%.*s\nexpected %s %s, got: %s", (int)MIN(input.length, 200), input.data, place, cause,
                 failure.message);
}

#define BODY(text) "define i32 @f(i32 %a, ptr %p, i1 %c) {\n" text "\n}"

TEST(errors_name_place_and_cause) {
    static const char *const CASES[][3] = {
        {BODY("ret i32 %b"), "in:2:9:", "the value '%b' is not defined"},
        {BODY("br label %gone"), "in:2:10:", "the block '%gone' is not defined"},
        {BODY("%a = add i32 1, 2\nret i32 0"), "in:2:1:", "'%a' is defined twice"},
        {BODY("ret i32 %p"), "in:2:9:", "'%p' has the type ptr, not i32"},
        {BODY("ret i8 0"), "in:2:1:", "the function's result type"},
        {BODY("%x = add i32 %a, 1"), "in:3:1:", "expected a terminator"},
        {BODY("%x = add i32 %y, 1\n%y = add i32 %a, 1\nret i32 %x"), "in:2:1:", "does not dominate"},
        {BODY("br i1 %c, label %l, label %j\nl: %x = add i32 1, 1\nbr label %j\nj: ret i32 %x"),
         "in:5:4:", "does not dominate"},
        {BODY("%x = load ptr, ptr %y\n%y = load ptr, ptr %p\nret i32 0"), "in:2:1:", "does not dominate"},
        {BODY(
             "br i1 %c, label %l, label %j\nl: %x = load i32, ptr %p\nbr label %j\nj: store i32 %x, ptr %p\nret i32 0"),
         "in:5:4:", "does not dominate"},
        {BODY("; so long that it is\n; skipped in\n\n; several strides\nret i32 0") "\n@g = i32\n",
         "in:8:6:", "expected"},
        {BODY("e: br label %e"), "in:2:4:", "the entry block"},
        {BODY("e: br i1 %c, label %l, label %j\nl: br label %j\nj: %x = phi i32 [0, %e]\nret i32 %x"),
         "in:4:4:", "no value for one"},
        {BODY("switch i32 %a, label %j [i32 1, label %j i32 1, label %j]\nj: ret i32 0"),
         "in:2:1:", "two cases for one value"},
        {BODY("%x = fadd i32 %a, %a\nret i32 %x"), "in:2:1:", "does not work on this type"},
        {BODY("%x = zext i32 %a to i8\nret i32 0"), "in:2:1:", "cannot convert"},
        {BODY("%x = and nuw i32 %a, 1\nret i32 %x"), "in:2:10:", "cannot have this flag"},
        {BODY("%x = load i32, ptr %p, align 3\nret i32 %x"), "in:2:1:", "power of two"},
        {BODY("%x = load atomic i32, ptr %p release, align 4\nret i32 %x"), "in:2:1:", "a load cannot release"},
        {BODY("%q = getelementptr {i8}, ptr %p, i32 0, i32 1\nret i32 0"), "in:2:1:", "a field of a struct"},
        {BODY("%x = call i32 @llvm.expect.i32(i32 %a)\nret i32 %x"), "in:2:1:", "too few arguments"},
        {BODY("%x = call i32 %p(i32 1) [\"deopt\"()]\nret i32 %x"),
         "in:2:1:", "the operand bundle \"deopt\" is not supported"},
        {BODY("%x = cleanuppad within none []\nret i32 0"), "in:2:6:", "'cleanuppad' is not supported"},
        {"define void @f() {\nret void\n", "in:1:18:", "the input ends before this '{' is closed"},
        {"@a = global i32 0\n@a = global i32 1", "in:2:1:", "'@a' is defined twice"},
        {"@a = global ptr @b", "in:1:17:", "'@b' is not defined"},
        {"@a = global i32 0 stray", "in:1:19:", "found 'stray'"},
        {"@a = global i32 0, no_sanitize_address", "in:1:20:", "a sanitizer's mark"},
        {"@a = global float 0.1", "in:1:19:", "not exact"},
        {"@a = global [2 x i8] c\"abc\"", "in:1:22:", "another type"},
        {"@a = alias i8, ptr @a", "in:1:1:", "cycle"},
        {"%t = type { %t }", "in:1:", "contains itself"},
        {"@a = external global i99999", "in:1:1:", "from 1 to 16383 bits"},
        {"@a = external global [2000000000000 x [2000000000000 x i8]]", "in:1:1:", "larger than the limit"},
        {"!0 = !{!1}", "in:1:8:", "'!1' is not defined"},
        {"!0 = !DILocation(line: 1)", "in:1:18:", "needs the field 'scope'"},
        {"target datalayout = \"e-q\"", "in:1:21:", "malformed data layout"},
    };
    for (size_t index = 0; index < COUNT_OF(CASES); index++)
        expect_refusal(string_from(CASES[index][0]), CASES[index][1], CASES[index][2]);
}

TEST(deep_nesting_is_refused) {
    static const char *const SHAPES[][4] = {{"@a = external global ", "[1 x ", "i8", "]"},
                                            {"@a = global i32 ", "add (i32 1, i32 ", "1", ")"},
                                            {"!0 = ", "!{", "", "}"}};
    for (size_t index = 0; index < COUNT_OF(SHAPES); index++) {
        Arena arena = {0};
        Buffer text = {.arena = &arena};
        for (unsigned part = 0; part < 4; part++)
            for (unsigned count = part % 2 ? 100000 : 1; count; count--) buffer_append_text(&text, SHAPES[index][part]);
        expect_refusal(buffer_string(&text), "in:1:", "nested more than 256 deep");
        arena_destroy(&arena);
    }
}

TEST(a_type_that_doubles_is_refused) {
    Arena arena = {0};
    Buffer text = {.arena = &arena};
    buffer_append_text(&text, "%t0 = type {}\n");
    for (unsigned level = 1; level < 100; level++)
        buffer_format(&text, "%%t%u = type { %%t%u, %%t%u }\n", level, level - 1, level - 1);
    expect_refusal(buffer_string(&text), "in:23:1:", "more than the limit of 4194303 fields");
    arena_destroy(&arena);
}

static const char SAMPLE[] =
    "@g = global { ptr, [2 x i16] } { ptr getelementptr (i8, ptr @g, i32 4), [2 x i16] [i16 1, i16 2] }\n"
    "declare i32 @h(ptr nonnull, ...) nounwind\n"
    "define i32 @f(i32 %a, <2 x i8> %v) {\n"
    "e: %s = alloca i32\n"
    "  store i32 %a, ptr %s, !tbaa !2\n"
    "  switch i32 %a, label %l [i32 1, label %j]\n"
    "l: %i = phi i32 [0, %e], [%n, %m]\n"
    "  %n = call i32 (ptr, ...) @h(ptr @g, i32 %i)\n"
    "  br label %m\n"
    "m: %w = shufflevector <2 x i8> %v, <2 x i8> poison, <2 x i32> <i32 1, i32 0>\n"
    "  %c = icmp slt i32 %n, ptrtoint (ptr @g to i32)\n"
    "  br i1 %c, label %l, label %j\n"
    "j: ret i32 %a\n"
    "}\n"
    "!0 = !{!\"root\"}\n!1 = !{!\"int\", !0, i64 0}\n!2 = !{!1, !1, i64 0}\n";

// Every prefix, and every flip of one bit.
static void damage(String input) {
    char *copy = test_malloc(input.length);
    memcpy(copy, input.data, input.length);
    unsigned refused = 0;
    for (size_t bit = 0; bit < input.length * 9; bit++) {
        bool flips = bit < input.length * 8;
        if (flips) copy[bit / 8] ^= (char)(1 << bit % 8);
        Failure failure = try_input((String){copy, flips ? input.length : bit - input.length * 8}, NULL, NULL);
        if (flips) copy[bit / 8] ^= (char)(1 << bit % 8);
        if (failure.kind > FAILURE_INPUT) fail_msg("step %zu: %s", bit, failure.message);
        refused += failure.kind == FAILURE_INPUT;
    }
    assert_true(refused > input.length);
    test_free(copy);
}

TEST(damaged_input_is_read_or_refused) {
    Arena arena = {0};
    String bitcode = {0};
    assert_int_equal(try_input(string_from(SAMPLE), &arena, &bitcode).kind, FAILURE_NONE);
    assert_int_equal(try_input(bitcode, NULL, NULL).kind, FAILURE_NONE);
    damage(string_from(SAMPLE));
    damage(bitcode);
    arena_destroy(&arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(errors_name_place_and_cause), cmocka_unit_test(deep_nesting_is_refused),
        cmocka_unit_test(a_type_that_doubles_is_refused), cmocka_unit_test(damaged_input_is_read_or_refused)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

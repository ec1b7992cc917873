// Compares trip counts with running the loops, for random loops on 8-bit numbers and all values of their arguments.
#include <stdio.h>
#include <stdlib.h>

#include "analysis/evolution/cache.h"
#include "ir/constant.h"
#include "unit.h"
#include "llvm/read.h"

enum { LOOPS = 1500, ENDLESS = -1, UNDEFINED = -2 };

static const char *const PREDICATES[] = {"eq", "ne", "ult", "ule", "ugt", "uge", "slt", "sle", "sgt", "sge"};

typedef struct {
    int start, step, bound; // a start or bound of 256 is the argument
    unsigned predicate;
    bool has_nsw, has_nuw, tests_next, is_guarded;
} Recipe;

static bool holds(unsigned predicate, uint8_t a, uint8_t b) {
    int order = predicate >= 6 ? (int8_t)a - (int8_t)b : a - b;
    bool outcomes[] = {order == 0, order != 0, order<0, order <= 0, order> 0, order >= 0};
    return outcomes[predicate >= 6 ? predicate - 4 : predicate];
}

static int back_edges(const Recipe *loop, uint8_t argument) {
    uint8_t value = loop->start == 256 ? argument : (uint8_t)loop->start;
    uint8_t bound = loop->bound == 256 ? argument : (uint8_t)loop->bound;
    if (loop->is_guarded && !holds(loop->predicate, value, bound)) return UNDEFINED;
    for (int count = 0; count <= 256; count++) {
        uint8_t next = (uint8_t)(value + loop->step);
        bool is_poison =
            (loop->has_nuw && next < value) || (loop->has_nsw && (int8_t)value + (int8_t)loop->step != (int8_t)next);
        if (is_poison && loop->tests_next) return UNDEFINED;
        if (!holds(loop->predicate, loop->tests_next ? next : value, bound)) return count;
        if (is_poison) return UNDEFINED;
        value = next;
    }
    return ENDLESS;
}

static uint8_t evaluate(const Expression *expression, uint8_t argument) {
    if (!expression->count) return expression->kind == EXPRESSION_CONSTANT ? (uint8_t)expression->number : argument;
    uint8_t a = evaluate(expression->operands[0], argument);
    for (uint32_t index = 1; index < expression->count; index++) {
        uint8_t b = evaluate(expression->operands[index], argument);
        switch (expression->kind) {
        case EXPRESSION_SUM: a += b; break;
        case EXPRESSION_PRODUCT: a *= b; break;
        case EXPRESSION_QUOTIENT: a /= b; break;
        case EXPRESSION_UMAX: a = MAX(a, b); break;
        case EXPRESSION_SMAX: a = (uint8_t)MAX((int8_t)a, (int8_t)b); break;
        case EXPRESSION_SMIN: a = (uint8_t)MIN((int8_t)a, (int8_t)b); break;
        default: a = MIN(a, b);
        }
    }
    return a;
}

static String spell(Arena *arena, const Recipe *loop) {
    const char *start = loop->start == 256 ? "%a" : string_format(arena, "%d", (int8_t)loop->start).data;
    const char *bound = loop->bound == 256 ? "%a" : string_format(arena, "%d", (int8_t)loop->bound).data;
    const char *predicate = PREDICATES[loop->predicate];
    return string_format(arena,
                         "define void @f(i8 %%a) {\nentry:\n%%enters = icmp %s i8 %s, %s\n%s\n"
                         "loop:\n%%i = phi i8 [%s, %%entry], [%%next, %%loop]\n%%next = add %s %s i8 %%i, %d\n"
                         "%%more = icmp %s i8 %s, %s\nbr i1 %%more, label %%loop, label %%end\nend:\nret void\n}\n",
                         predicate, start, bound,
                         loop->is_guarded ? "br i1 %enters, label %loop, label %end" : "br label %loop", start,
                         loop->has_nuw ? "nuw" : "", loop->has_nsw ? "nsw" : "", (int8_t)loop->step, predicate,
                         loop->tests_next ? "%next" : "%i", bound);
}

typedef struct {
    Recipe loop;
    unsigned exact_counts;
} Trial;

static void check_loop(void *argument) {
    Trial *trial = argument;
    Module module = {0};
    module_initialize(&module);
    String text = spell(&module.arena, &trial->loop);
    read_module(&module, "loop.ll", text, &(ReadOptions){0});
    Arena arena = {0}, scratch = {0};
    Function *function = read_body(find_symbol(&module, STRING("f")), &arena, &scratch);
    const Loops *loops = loops_of(function);
    Evolution evolution = start_evolution(function, loops, loops->all.items);
    const TripCount *count = trip_count_of(&evolution, loops->all.items);
    trial->exact_counts += count->exact != NULL;
    for (unsigned value = 0; value < 256; value++) {
        int actual = back_edges(&trial->loop, (uint8_t)value);
        if (actual == UNDEFINED) continue;
        bool is_right = (actual == ENDLESS ? count->maximum == UNBOUNDED : (uint64_t)actual <= count->maximum) &&
                        (!count->exact || evaluate(count->exact, (uint8_t)value) == actual);
        if (!is_right) fail_msg("with %u the count is %d in\n%s", value, actual, text.data);
    }
    arena_destroy(&arena);
    arena_destroy(&scratch);
    module_destroy(&module);
}

static int pick(unsigned *seed, const int *likely, unsigned count) {
    unsigned choice = (unsigned)rand_r(seed) % (count + 1);
    return choice < count ? likely[choice] : rand_r(seed) % 255 + 1;
}

static void counts_match_running(void **state) {
    (void)state;
    static const int ENDS[] = {256, 256, 256, 0, 127, 128, 255};
    static const int STEPS[] = {1, 1, 255, 255, 2, 3, 4, 254};
    unsigned seed = 1;
    Trial trial = {0};
    for (unsigned index = 0; index < LOOPS; index++) {
        int bits = rand_r(&seed);
        trial.loop = (Recipe){pick(&seed, ENDS, COUNT_OF(ENDS)),
                              pick(&seed, STEPS, COUNT_OF(STEPS)),
                              pick(&seed, ENDS, COUNT_OF(ENDS)),
                              (unsigned)(bits >> 4) % COUNT_OF(PREDICATES),
                              bits & 1,
                              bits & 2,
                              bits & 4,
                              bits & 8};
        Failure failure;
        if (!attempt(check_loop, &trial, &failure)) fail_msg("%s", failure.message);
    }
    assert_true(trial.exact_counts > LOOPS / 2);
}

static void verify(void *function) {
    verify_evolutions(function);
}

static void change_a_bound(void *unused) {
    (void)unused;
    Module module = {0};
    module_initialize(&module);
    read_module(&module, "loop.ll", spell(&module.arena, &(Recipe){0, 1, 10, 1}), &(ReadOptions){0});
    Arena arena = {0}, scratch = {0};
    Function *function = read_body(find_symbol(&module, STRING("f")), &arena, &scratch);
    const Loops *loops = loops_of(function);
    const Loop *loop = loops->all.items;
    assert_int_equal(trip_count_of(evolution_for(function, loops, loop), loop)->maximum, 10);
    Failure failure;
    assert_true(attempt(verify, function, &failure));

    Value test = operand(function, terminator_of(function, loop->header), 0);
    set_operand(function, test, 1, integer_constant(function, TYPE_I8, 20));
    assert_false(attempt(verify, function, &failure));
    forget_evolutions(function);
    assert_int_equal(trip_count_of(evolution_for(function, loops, loop), loop)->maximum, 20);
    assert_true(attempt(verify, function, &failure));
    arena_destroy(&arena);
    arena_destroy(&scratch);
    module_destroy(&module);
}

static void stale_results_are_caught(void **state) {
    (void)state;
    Failure failure;
    if (!attempt(change_a_bound, NULL, &failure)) fail_msg("%s", failure.message);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(counts_match_running),
                                       cmocka_unit_test(stale_results_are_caught)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

// Counts the back edges that a loop takes. Each exit that every pass meets is solved alone: by algebra if it compares
// an affine recurrence, and otherwise by running the loop's phis for a few passes if they start from constants. The
// loop's count is the least of its exits'.
#include "analysis/evolution/guards.h"
#include "analysis/evolution/simulate.h"
#include "ir/edges.h"
#include "ir/effects.h"

enum { DEEPEST_NESTING = 4, DEEPEST_CONDITION = 4, MOST_EXITS = 16 };

typedef struct {
    Evolution *evolution;
    const Loop *loop;
    Block block;
    bool is_sole_exit; // and its whole condition is being solved
} Exit;

// The loop goes on while `moving` compares so with `bound`.
typedef struct {
    IntegerPredicate predicate;
    const Expression *moving, *bound;
    Value value; // that `moving` describes
} Test;

static const ExitCount UNKNOWN_COUNT = {.maximum = UNBOUNDED};

static ExitCount counted(const Exit *exit, const Expression *exact) {
    if (!exact) return UNKNOWN_COUNT;
    return (ExitCount){.exact = exact, .maximum = unsigned_maximum(range_on_entry(exit->evolution, exit->loop, exact))};
}

// Whether the exit must be taken in the end, so that a count under which it never would be can be ignored.
static bool is_inevitable(const Exit *exit) {
    const Function *function = exit->evolution->function;
    if (!exit->is_sole_exit || exit->loop->height) return false;
    FOR_EACH(block, &exit->loop->blocks)
        FOR_EACH_INSTRUCTION(value, function, *block)
            if (!always_continues(function, value)) return false;
    return true;
}

// The least n for which start + n * step is 0.
static ExitCount passes_to_zero(const Exit *exit, const Expression *distance, bool cannot_wrap) {
    Evolution *evolution = exit->evolution;
    if (!is_affine(distance, exit->loop) || !is_constant_expression(distance->operands[1])) return UNKNOWN_COUNT;
    int64_t step = signed_number(distance->operands[1]);
    uint64_t stride = magnitude_of(step) & low_mask(distance->width);
    const Expression *gap = step < 0 ? distance->operands[0] : times_number(evolution, distance->operands[0], -1);
    if (!gap) return UNKNOWN_COUNT;
    unsigned zeros = count_trailing_zeros(stride);
    if (expression_trailing_zeros(evolution, gap) >= zeros) {
        const Expression *scaled = times_number(evolution, gap, (int64_t)inverse_of_odd(stride >> zeros));
        return counted(
            exit, quotient_of(evolution, scaled, constant_expression(evolution, gap->width, UINT64_C(1) << zeros)));
    }
    if (!cannot_wrap || !is_inevitable(exit)) return UNKNOWN_COUNT;
    return counted(exit, quotient_of(evolution, gap, constant_expression(evolution, gap->width, stride)));
}

// A test by order, restated with unsigned numbers that rise: each is xor-ed with `flip`.
typedef struct {
    uint64_t flip;
    bool rises;
    const Expression *stride; // above 0
    uint64_t largest_stride;
} Direction;

static bool find_direction(const Exit *exit, const Test *test, Direction *direction) {
    unsigned width = test->moving->width;
    direction->rises = test->predicate & OUTCOME_LESS;
    direction->flip = ((test->predicate & PREDICATE_SIGNED ? UINT64_C(1) << (width - 1) : 0) ^
                       (direction->rises ? 0 : low_mask(width)));
    direction->stride = times_number(exit->evolution, test->moving->operands[1], direction->rises ? 1 : -1);
    if (!direction->stride) return false;
    Range range = range_on_entry(exit->evolution, exit->loop, direction->stride);
    direction->largest_stride = unsigned_maximum(range);
    return signed_minimum(range) > 0 || (width == 1 && is_number(direction->stride, 1));
}

static Range flipped_range(const Exit *exit, const Direction *direction, const Expression *expression) {
    Range range = range_on_entry(exit->evolution, exit->loop, expression);
    return (Range){(direction->rises ? range.low : range_high(range)) ^ direction->flip, range.span, range.width};
}

// How far `to` lies beyond `from`.
static const Expression *distance_between(Evolution *evolution, const Direction *direction, const Expression *from,
                                          const Expression *to) {
    return direction->rises ? difference_of(evolution, to, from) : difference_of(evolution, from, to);
}

// Whether the tested value is itself one step on from another, with no wrapping even in the first pass.
static bool is_stepped_value(const Exit *exit, const Test *test) {
    const Function *function = exit->evolution->function;
    const Instruction *instruction = instruction_of(function, test->value);
    if (instruction->opcode != OP_ADD && instruction->opcode != OP_PTRADD) return false;
    unsigned needed = test->predicate & PREDICATE_SIGNED || instruction->opcode == OP_PTRADD ? FLAG_NSW : FLAG_NUW;
    return (instruction->flags & needed) &&
           evolution_of(exit->evolution, operand(function, test->value, 1)) == test->moving->operands[1];
}

// `end` is the first value that fails the test, and the recurrence does not wrap before reaching it.
static const Expression *passes_to_end(const Exit *exit, const Test *test, const Direction *direction,
                                       const Expression *end, bool is_bounded) {
    Evolution *evolution = exit->evolution;
    const Expression *start = test->moving->operands[0];
    const Expression *previous = difference_of(evolution, start, test->moving->operands[1]);
    // A rotated loop's guard has tested the value before the first.
    if ((is_bounded || is_stepped_value(exit, test)) &&
        holds_on_entry(evolution, exit->loop, test->predicate, previous, test->bound))
        return quotient_of(evolution, plus_number(evolution, distance_between(evolution, direction, previous, end), -1),
                           direction->stride);
    bool starts_inside = holds_on_entry(evolution, exit->loop, test->predicate, start, test->bound);
    ExpressionKind farther =
        (direction->rises ? EXPRESSION_UMAX : EXPRESSION_UMIN) + !!(test->predicate & PREDICATE_SIGNED);
    const Expression *distance =
        distance_between(evolution, direction, start, starts_inside ? end : extreme_of(evolution, farther, start, end));
    if (!distance || is_number(direction->stride, 1)) return distance;
    const Expression *one = constant_expression(evolution, distance->width, 1);
    const Expression *first = starts_inside ? one : extreme_of(evolution, EXPRESSION_UMIN, distance, one);
    return sum_of(evolution, first,
                  quotient_of(evolution, difference_of(evolution, distance, first), direction->stride));
}

static ExitCount passes_in_order(const Exit *exit, const Test *test) {
    Direction direction;
    if (!find_direction(exit, test, &direction)) return UNKNOWN_COUNT;
    unsigned width = test->moving->width;
    bool is_inclusive = test->predicate & OUTCOME_EQUAL;
    uint64_t highest_bound = unsigned_maximum(flipped_range(exit, &direction, test->bound));
    bool is_bounded = direction.largest_stride - !is_inclusive <= low_mask(width) - highest_bound;
    bool has_promise = test->moving->no_wrap & (test->predicate & PREDICATE_SIGNED ? NO_SIGNED_WRAP : NO_UNSIGNED_WRAP);
    if (!is_bounded && !has_promise) return UNKNOWN_COUNT;
    uint64_t lowest_start = unsigned_minimum(flipped_range(exit, &direction, test->moving->operands[0]));
    uint64_t span = highest_bound > lowest_start ? highest_bound - lowest_start : 0;
    uint64_t smallest_stride = is_constant_expression(direction.stride) ? direction.stride->number : 1;
    uint64_t maximum = span >= UNBOUNDED - 1
                           ? UNBOUNDED
                           : (span + is_inclusive) / smallest_stride + ((span + is_inclusive) % smallest_stride != 0);
    // An inclusive bound may be the last number, which has none after it.
    if (is_inclusive && highest_bound == low_mask(width) && !is_inevitable(exit))
        return (ExitCount){.maximum = maximum};
    const Expression *end = plus_number(exit->evolution, test->bound, !is_inclusive ? 0 : direction.rises ? 1 : -1);
    ExitCount count = counted(exit, passes_to_end(exit, test, &direction, end, is_bounded));
    count.maximum = MIN(count.maximum, maximum);
    return count;
}

static ExitCount solve_test(const Exit *exit, Test test) {
    Evolution *evolution = exit->evolution;
    if (!test.moving || !test.bound) return UNKNOWN_COUNT;
    if (test.predicate == ICMP_NE) {
        bool cannot_wrap = test.moving->no_wrap && is_invariant(test.bound, exit->loop);
        return passes_to_zero(exit, difference_of(evolution, test.moving, test.bound), cannot_wrap);
    }
    if (!is_affine(test.moving, exit->loop) || !is_invariant(test.bound, exit->loop)) return UNKNOWN_COUNT;
    if (holds_on_entry(evolution, exit->loop, inverse_integer_predicate(test.predicate), test.moving->operands[0],
                       test.bound))
        return counted(exit, constant_expression(evolution, test.bound->width, 0));
    if (test.predicate != ICMP_EQ) return passes_in_order(exit, &test);
    return (ExitCount){.maximum = is_constant_expression(test.moving->operands[1]) ? 1 : UNBOUNDED};
}

static ExitCount solve_comparison(const Exit *exit, Value comparison, bool continues_if) {
    const Function *function = exit->evolution->function;
    IntegerPredicate predicate = instruction_of(function, comparison)->detail;
    Test test = {continues_if ? predicate : inverse_integer_predicate(predicate),
                 compared_expression(exit->evolution, comparison, 0, exit->block),
                 compared_expression(exit->evolution, comparison, 1, exit->block), operand(function, comparison, 0)};
    if (is_invariant(test.moving, exit->loop))
        test = (Test){swapped_predicate(test.predicate), test.bound, test.moving, operand(function, comparison, 1)};
    ExitCount count = solve_test(exit, test);
    if (!count.exact)
        count.maximum = MIN(count.maximum,
                            passes_to_shift_out(exit->evolution, exit->loop, test.value, test.predicate, test.bound));
    return count;
}

// A later exit's count may be poison when an earlier one is taken at once.
static ExitCount earlier_of(Evolution *evolution, ExitCount first, ExitCount second, bool is_sequential) {
    ExitCount both = {.maximum = MIN(first.maximum, second.maximum)};
    if (!first.exact || !second.exact) return both;
    unsigned width = MAX(first.exact->width, second.exact->width);
    both.exact = extreme_of(evolution, is_sequential ? EXPRESSION_SEQUENTIAL_UMIN : EXPRESSION_UMIN,
                            resized(evolution, EXPRESSION_ZERO_EXTEND, first.exact, width),
                            resized(evolution, EXPRESSION_ZERO_EXTEND, second.exact, width));
    return both;
}

static ExitCount solve_condition(Exit exit, Value condition, bool continues_if, unsigned depth) {
    const Function *function = exit.evolution->function;
    if (opcode_of(function, condition) == OP_ICMP) return solve_comparison(&exit, condition, continues_if);
    if (is_constant_equal_to(function, condition, !continues_if))
        return counted(&exit, constant_expression(exit.evolution, 32, 0));
    if (depth == DEEPEST_CONDITION) return UNKNOWN_COUNT;
    if (opcode_of(function, condition) == OP_XOR && is_constant_equal_to(function, operand(function, condition, 1), 1))
        return solve_condition(exit, operand(function, condition, 0), !continues_if, depth + 1);
    Junction junction = junction_of(function, condition);
    if (!junction.left.index) return UNKNOWN_COUNT;
    bool needs_both_to_leave = junction.is_or == continues_if;
    if (is_constant_equal_to(function, junction.right, !junction.is_or))
        return solve_condition(exit, junction.left, continues_if, depth + 1);
    if (is_constant_equal_to(function, junction.left, !junction.is_or))
        return solve_condition(exit, junction.right, continues_if, depth + 1);
    exit.is_sole_exit = false;
    ExitCount first = solve_condition(exit, junction.left, continues_if, depth + 1);
    ExitCount second = solve_condition(exit, junction.right, continues_if, depth + 1);
    if (needs_both_to_leave) return first.exact && first.exact == second.exact ? first : UNKNOWN_COUNT;
    return earlier_of(exit.evolution, first, second, junction.is_sequential);
}

// Only a switch that leaves the loop for one value is solved.
static ExitCount solve_switch(const Exit *exit) {
    Evolution *evolution = exit->evolution;
    const Function *function = evolution->function;
    const SwitchCase *leaving = NULL;
    if (!loop_contains(evolution->loops, exit->loop, successor(function, exit->block, 0))) return UNKNOWN_COUNT;
    FOR_EACH(item, &block_at(function, exit->block)->cases) {
        if (loop_contains(evolution->loops, exit->loop, item->target)) continue;
        if (leaving) return UNKNOWN_COUNT;
        leaving = item;
    }
    const Expression *moving =
        evolution_at(evolution, operand(function, terminator_of(function, exit->block), 0), exit->block);
    return leaving ? solve_test(exit,
                                (Test){ICMP_NE, moving, constant_expression(evolution, moving->width, leaving->value)})
                   : UNKNOWN_COUNT;
}

static ExitCount solve_exit(const Exit *exit) {
    Evolution *evolution = exit->evolution;
    Function *function = evolution->function;
    Value terminator = terminator_of(function, exit->block);
    if (opcode_of(function, terminator) == OP_SWITCH) return solve_switch(exit);
    if (opcode_of(function, terminator) != OP_BRANCH) return UNKNOWN_COUNT;
    Value condition = operand(function, terminator, 0);
    bool continues_if = loop_contains(evolution->loops, exit->loop, successor(function, exit->block, 0));
    ExitCount count = solve_condition(*exit, condition, continues_if, 0);
    uint64_t simulated = count.exact ? UNBOUNDED : simulate_passes(evolution, exit->loop, condition, continues_if);
    return simulated == UNBOUNDED ? count : counted(exit, constant_expression(evolution, 32, simulated));
}

static bool is_met_in_every_pass(Evolution *evolution, const Loop *loop, Block block) {
    Function *function = evolution->function;
    FOR_EACH(from, &block_at(function, loop->header)->predecessors)
        if (loop_contains(evolution->loops, loop, *from) && !dominates(dominators_of(function), block, *from))
            return false;
    return loop_of(evolution->loops, block) == loop;
}

static void count_trips(Evolution *evolution, const Loop *loop, TripCount *result) {
    Function *function = evolution->function;
    TripCount count = {.maximum = UNBOUNDED};
    FOR_EACH(block, &loop->blocks) count.exiting_blocks += exits_loop(function, evolution->loops, loop, *block);
    ExitCount total = UNKNOWN_COUNT;
    uint32_t seen = 0;
    FOR_EACH(block, &loop->blocks) {
        if (!exits_loop(function, evolution->loops, loop, *block)) continue;
        bool is_solved = count.exits.count < MOST_EXITS && is_met_in_every_pass(evolution, loop, *block);
        ExitCount own =
            is_solved ? solve_exit(&(Exit){evolution, loop, *block, count.exiting_blocks == 1}) : UNKNOWN_COUNT;
        total = seen++ ? earlier_of(evolution, total, own, true) : own;
        own.block = *block;
        if (own.exact || own.maximum != UNBOUNDED) vector_push(function->arena, &count.exits, own);
    }
    count.maximum = total.maximum;
    count.exact = total.exact || total.maximum ? total.exact : constant_expression(evolution, 32, 0);
    *result = count;
}

// A focus is the only loop with recurrences, so no other is asked about.
static TripCount **count_slot(Evolution *evolution, const Loop *loop) {
    const Loop *focus = evolution->focus;
    ASSERT(!focus || loop == focus);
    if (!evolution->trip_counts)
        evolution->trip_counts =
            NEW_ARRAY(evolution->function->arena, TripCount *, focus ? 1 : evolution->loops->all.count);
    return &evolution->trip_counts[focus ? 0 : loop->index];
}

// While a loop is being counted, its count is unknown to whatever that asks for.
const TripCount *trip_count_of(Evolution *evolution, const Loop *loop) {
    static const TripCount UNKNOWN = {.maximum = UNBOUNDED};
    TripCount **slot = count_slot(evolution, loop);
    if (*slot) return *slot;
    if (evolution->nesting == DEEPEST_NESTING) return &UNKNOWN;
    Arena *arena = evolution->function->arena;
    TripCount *count = *slot = arena_copy(arena, &UNKNOWN, sizeof UNKNOWN);
    if (loop == evolution->focus) vector_push(arena, &evolution->questions, NO_VALUE);
    evolution->nesting++;
    count_trips(evolution, loop, count);
    evolution->nesting--;
    return count;
}

const Expression *exit_count_of(const TripCount *count, Block block) {
    FOR_EACH(exit, &count->exits)
        if (SAME(exit->block, block)) return exit->exact;
    return NULL;
}

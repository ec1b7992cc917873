// Unrolls innermost loops. One with a small bound on its passes becomes that many copies. A small one with a count
// gets a new loop in front of it that makes several passes at a time with one test; the original makes the rest.
#include "ir/edges.h"
#include "ir/effects.h"
#include "opt/loop/copy_loop.h"
#include "opt/loop/expand.h"
#include "opt/loop/loop.h"
#include "opt/scalar/scalar.h"
#include "opt/vector/vector.h"
#include "target/target.h"

enum {
    LOOP_OVERHEAD = 3, // the step, the test and the branch, which each copy loses
    FULL_BUDGET = 160,
    DEEPEST_NEST = 3,
    REQUESTED_BUDGET = 8192,
    MOST_UNCERTAIN_PASSES = 4, // of a loop whose count is only bounded
    PARTIAL_BUDGET = 48,
    LARGEST_FACTOR = 4,
    COSTLIEST_COUNT = 6,
    FEWEST_PASSES = 8,
    MOST_BLOCKS = 4,
    LARGEST_FUNCTION = 150, // at -O2: in a larger one the copies take long to compile, and lack registers
    FUNCTION_BUDGET = 400,  // for all partial unrolling: a function with more such loops can spend little time in each
    UNCOUNTED_BUDGET = 16,
};

// The instructions that become constants, or offsets from an invariant, once the pass is known.
static unsigned folding_size(LoopShape *shape) {
    unsigned size = 0;
    FOR_EACH(block, &shape->loop->blocks) {
        FOR_EACH_INSTRUCTION(value, shape->function, *block) {
            if (!opcode_has(opcode_of(shape->function, value), TRAIT_PURE)) continue;
            const Expression *expression = affine_evolution_of(shape->evolution, value);
            size += expression && is_constant_expression(expression->operands[1]);
        }
    }
    return size + LOOP_OVERHEAD - 1;
}

// The exit, by a branch, that is taken in the last pass and in no other; none if there is no such.
static Block bounding_exit(LoopShape *shape) {
    const TripCount *count = trip_count(shape);
    FOR_EACH(exit, &count->exits)
        if (is_constant_expression(exit->exact) && exit->exact->number == count->maximum &&
            opcode_of(shape->function, terminator_of(shape->function, exit->block)) == OP_BRANCH)
            return exit->block;
    return NO_BLOCK;
}

// A quick test that most loops with no small bound fail.
static bool starts_at_known_value(const LoopShape *shape) {
    FOR_EACH_PHI(phi, shape->function, shape->loop->header) {
        Value start = phi_input(shape->function, phi, shape->preheader);
        if (is_constant(shape->function, start) || opcode_of(shape->function, start) == OP_ALLOCA) return true;
    }
    return false;
}

static bool should_unroll_fully(LoopShape *shape) {
    const Function *function = shape->function;
    uint32_t requested = requested_factor(shape);
    if (!requested && !deserves_full_effort(function) && !starts_at_known_value(shape)) return false;
    unsigned budget = requested ? REQUESTED_BUDGET : function->level >= 3 ? 2 * FULL_BUDGET : FULL_BUDGET;
    unsigned size = requested == 1 ? CANNOT_COPY : loop_size(shape, requested ? budget : budget / 2);
    uint64_t maximum = size == CANNOT_COPY ? UNBOUNDED : trip_count(shape)->maximum;
    if (maximum >= budget || (requested && requested <= maximum)) return false;
    bool is_certain = bounding_exit(shape).index;
    if (!is_certain && (maximum >= MOST_UNCERTAIN_PASSES || optimizes_for_size(function))) return false;
    if (!requested && optimizes_for_size(function))
        budget = size + 1;
    else if (!requested && (!is_certain || has_real_calls(shape)))
        budget /= 4;
    if (size && size * (maximum + 1) <= budget) return true;
    unsigned folding = is_certain ? folding_size(shape) : 0;
    return (size > folding ? size - folding : 1) * (maximum + 1) <= budget;
}

static void copy_every_pass(Cloner *cloner, LoopShape *shape) {
    uint64_t maximum = trip_count(shape)->maximum;
    Block exit = bounding_exit(shape);
    Block block = detach_loop(cloner, shape);
    for (uint64_t pass = 0; pass <= maximum && block.index; pass++) {
        if (pass) advance_phis(cloner, shape);
        block = copy_pass(cloner, shape, block, (DecidedExit){exit, pass < maximum});
    }
    if (block.index) append_instruction(shape->function, block, (Instruction){OP_UNREACHABLE});
    finish_copying(cloner, shape);
}

// Unrolls those of the loops with these headers that are innermost and worth it. Returns whether there were any, and
// leaves the headers of the loops that may have become innermost.
static bool unroll_at(Function *function, BlockVector *headers) {
    const Loops *loops = canonical_loops_of(function);
    LoopShapeVector chosen = {0};
    BlockVector parents = {0};
    FOR_EACH(header, headers) {
        const Loop *loop = loop_of(loops, *header);
        LoopShape shape;
        if (!is_loop_header(loops, *header) || loop->height || !find_loop_shape(function, loops, loop, &shape) ||
            !should_unroll_fully(&shape) || (!requested_factor(&shape) && needs_vector_loop(&shape)))
            continue;
        vector_push(function->scratch, &chosen, shape);
        if (loop->parent && loop->parent->height == 1 &&
            !(parents.count && SAME(vector_last(&parents), loop->parent->header)))
            vector_push(function->scratch, &parents, loop->parent->header);
    }
    *headers = parents;
    if (!chosen.count) return false;
    Cloner cloner = start_copying(function, &chosen);
    FOR_EACH(shape, &chosen) copy_every_pass(&cloner, shape);
    tidy_graph(function);
    return true;
}

bool unroll_fully(Function *function) {
    const Loops *loops = canonical_loops_of(function);
    if (loops->is_irreducible) return false;
    BlockVector headers = {0};
    for (uint32_t position = loops->order.count; position--;) {
        Block block = loops->order.items[position];
        if (is_loop_header(loops, block) && !loop_of(loops, block)->height)
            vector_push(function->scratch, &headers, block);
    }
    unsigned depth = 0;
    while (depth < DEEPEST_NEST && headers.count && unroll_at(function, &headers)) depth++;
    return depth;
}

typedef struct {
    unsigned factor; // a power of two
    Value holder;    // in the preheader, of the number of passes; that wraps to 0 for the longest loop there can be
} Unrolling;

// The count of the latch's exit, if a counter can stand in for it.
static const Expression *latch_count(LoopShape *shape) {
    const Expression *count = exit_count_of(trip_count(shape), shape->latch);
    return count && count->width >= 8 &&
                   opcode_of(shape->function, terminator_of(shape->function, shape->latch)) == OP_BRANCH
               ? count
               : NULL;
}

static unsigned choose_factor(LoopShape *shape) {
    const Function *function = shape->function;
    uint32_t requested = requested_factor(shape);
    if (requested && requested != UINT32_MAX) {
        unsigned factor = 1U << (bit_length(MIN(requested, 64U)) - 1);
        return latch_count(shape) && loop_size(shape, REQUESTED_BUDGET / factor) != CANNOT_COPY ? factor : 1;
    }
    if (function->goal != GOAL_SPEED || function->level < 2 || shape->loop->blocks.count > MOST_BLOCKS) return 1;
    unsigned budget = function->level >= 3 ? 2 * PARTIAL_BUDGET : PARTIAL_BUDGET;
    unsigned size = loop_size(shape, budget / 2 + LOOP_OVERHEAD);
    const Expression *count = size == CANNOT_COPY || has_real_calls(shape) ? NULL : latch_count(shape);
    if (!count || trip_count(shape)->maximum < FEWEST_PASSES - 1) return 1;
    if (count->width > function->target->word_bits || expansion_cost(shape->evolution, count) > COSTLIEST_COUNT)
        return 1;
    if (size * LARGEST_FACTOR <= budget) return LARGEST_FACTOR;
    unsigned folding = folding_size(shape);
    unsigned kept = size - MIN(size, folding);
    unsigned factor = LARGEST_FACTOR;
    while (kept * factor > budget) factor /= 2;
    return factor;
}

// The count may be a value of another loop that is being unrolled, so an instruction holds it while uses are rewritten.
static Unrolling prepare_unrolling(LoopShape *shape, unsigned factor) {
    Builder builder = preheader_builder(shape);
    Value count = expand(shape->evolution, &builder, exit_count_of(trip_count(shape), shape->latch));
    Value passes = build_with_constant(&builder, OP_ADD, count, 1);
    return (Unrolling){factor, insert_instruction(shape->function, builder.before,
                                                  make_unary(OP_FREEZE, type_of(shape->function, passes), passes))};
}

// With one exit, the original branches on the count too, so that cannot be poison.
static Value take_passes(const LoopShape *shape, Unrolling unrolling, bool has_one_exit) {
    if (has_one_exit) replace_value(shape->function, unrolling.holder, operand(shape->function, unrolling.holder, 0));
    return resolve(shape->function, unrolling.holder);
}

static void add_unrolled_loop(Cloner *cloner, LoopShape *shape, Unrolling unrolling) {
    Function *function = shape->function;
    Builder *builder = &cloner->builder;
    Block preheader = detach_loop(cloner, shape);
    Value passes = take_passes(shape, unrolling, trip_count(shape)->exiting_blocks == 1);
    Value zero = zero_constant(function, type_of(function, passes));
    builder_move_to_end(builder, preheader);
    Value rounds = build_with_constant(builder, OP_LSHR, passes, count_trailing_zeros(unrolling.factor));
    Block entry = guard_front_loop(cloner, shape, preheader, build_compare(builder, ICMP_NE, rounds, zero));
    Block header = open_new_loop(cloner, shape, entry);
    Value counter =
        append_instruction(function, header, make_list(function, OP_PHI, type_of(function, rounds), &rounds, 1));
    Block block = header;
    for (unsigned pass = 0; pass < unrolling.factor && block.index; pass++) {
        if (pass) advance_phis(cloner, shape);
        block = copy_pass(cloner, shape, block, (DecidedExit){shape->latch, true});
    }
    Value remaining = NO_VALUE;
    if (block.index) {
        ValueVector results = exit_results(cloner, shape);
        advance_phis(cloner, shape);
        builder_move_to_end(builder, block);
        Value next = build_with_constant(builder, OP_ADD, counter, -1);
        Block after = create_block(function);
        append_branch(function, block, build_compare(builder, ICMP_NE, next, zero), header, after);
        set_phi_inputs(cloner, shape, header, block);
        set_operand(function, counter, 1, next);
        builder_move_to_end(builder, after);
        remaining = build_with_constant(builder, OP_AND, passes, unrolling.factor - 1);
        finish_front_loop(cloner, shape, after, build_compare(builder, ICMP_NE, remaining, zero), &results);
    }
    finish_copying(cloner, shape);
    if (remaining.index) count_remainder(shape, passes, remaining);
}

// With no count, every copy keeps its tests, and only the taken branch and the steps of induction variables are saved.
static unsigned choose_uncounted_factor(LoopShape *shape) {
    const Function *function = shape->function;
    if (function->goal != GOAL_SPEED || function->level < 2 || requested_factor(shape)) return 1;
    unsigned size = loop_size(shape, UNCOUNTED_BUDGET / 2);
    if (size == CANNOT_COPY || has_real_calls(shape) || trip_count(shape)->maximum < FEWEST_PASSES - 1) return 1;
    return size * LARGEST_FACTOR <= UNCOUNTED_BUDGET ? LARGEST_FACTOR : 2;
}

static void repeat_body(Cloner *cloner, const LoopShape *shape, unsigned factor) {
    Block header = open_new_loop(cloner, shape, detach_loop(cloner, shape));
    Block block = header;
    for (unsigned pass = 0; pass < factor && block.index; pass++) {
        block = copy_pass(cloner, shape, block, (DecidedExit){0});
        if (block.index) advance_phis(cloner, shape);
    }
    if (block.index) close_new_loop(cloner, shape, header, block);
    finish_copying(cloner, shape);
}

// For loops that the source says nothing of.
static uint64_t growth_budget(const Function *function) {
    if (function->goal != GOAL_SPEED || function->level < 2) return 0;
    if (function->level >= 3) return (uint64_t)4 * FUNCTION_BUDGET;
    return function->symbol->body->value_count <= LARGEST_FUNCTION ? FUNCTION_BUDGET : 0;
}

bool unroll_partially(Function *function) {
    const Loops *loops = canonical_loops_of(function);
    LoopShapeVector chosen = {0};
    VECTOR(Unrolling) plans = {0};
    uint64_t growth = 0;
    FOR_EACH(loop, &loops->all) {
        LoopShape shape;
        if (!find_innermost_shape(function, loops, loop, &shape)) continue;
        if (growth >= growth_budget(function) && !requested_factor(&shape)) continue;
        unsigned factor = choose_factor(&shape);
        Unrolling plan = factor > 1 ? prepare_unrolling(&shape, factor) : (Unrolling){choose_uncounted_factor(&shape)};
        if (plan.factor == 1) continue;
        growth += (uint64_t)plan.factor * loop_size(&shape, REQUESTED_BUDGET);
        vector_push(function->scratch, &plans, plan);
        vector_push(function->scratch, &chosen, shape);
    }
    if (!chosen.count) return false;
    Cloner cloner = start_copying(function, &chosen);
    uint32_t first_copy = function->value_count;
    for (uint32_t index = 0; index < chosen.count; index++) {
        if (plans.items[index].holder.index)
            add_unrolled_loop(&cloner, &chosen.items[index], plans.items[index]);
        else
            repeat_body(&cloner, &chosen.items[index], plans.items[index].factor);
    }
    // Strength reduction comes next, and tidies the rest. It would take the copies' idle tests for uses.
    remove_unreachable_blocks(function);
    for (Value value = {first_copy}; value.index < function->value_count; value.index++)
        if (!use_count(function, value)) erase_if_dead(function, value);
    return true;
}

// The loop vectorizer. An innermost loop with one exit and a count gets a vector loop in front of it, each round of
// which makes as many passes as it has lanes; the original makes the rest, and all of them if a check finds that arrays
// overlap.
//
// loop_plan.h lists the steps that decide whether that is right, and this file chooses the lanes and the unrolling by
// cost. All loops are planned before any is built, so that the function is walked once.
#include "opt/loop/loop.h"
#include "ir/effects.h"
#include "ir/metadata.h"
#include "opt/loop/expand.h"
#include "opt/scalar/scalar.h"
#include "opt/vector/cost.h"
#include "opt/vector/loop_plan.h"
#include "opt/vector/vector.h"

enum {
    LOOP_OVERHEAD = 1, // in each pass or round, once a small loop is unrolled
    FRAME_COST = 4,
    CHECK_COST = 4,
    LANE_STORE_COST = 4,
    USUAL_PASSES = 128,
    COSTLIEST_COUNT = 40,
    FEWEST_GUARDED_PASSES = 8,
    UNROLLING_BUDGET = 32, // at -O2
    MOST_COPIES = 4,
    FEWEST_LANES_AT_END = 4,
    MOST_LOOPS = 128, // a function with more can spend little time in each
};

// What the source asks for.
typedef struct {
    bool is_forced;  // whatever it costs
    unsigned lanes;  // or 0
    unsigned copies; // or 0
} Request;

static unsigned property_number(const LoopShape *shape, const char *name, unsigned absent) {
    const Module *module = shape->function->module;
    Metadata number = metadata_operand(module, shape_property(shape, string_from(name)), 1);
    return (unsigned)MIN(metadata_integer(module, number, absent), (uint64_t)MOST_LANES);
}

// False if the loop is to be left alone.
static bool read_request(const LoopShape *shape, Request *request) {
    const Function *function = shape->function;
    request->lanes = property_number(shape, "llvm.loop.vectorize.width", 0);
    request->copies = property_number(shape, "llvm.loop.interleave.count",
                                      shape_property(shape, STRING("llvm.loop.unroll.disable")).index != 0);
    request->is_forced = property_number(shape, "llvm.loop.vectorize.enable", request->lanes);
    bool is_wanted = function->goal == GOAL_SPEED && function->level >= 2 &&
                     !shape_property(shape, STRING("llvm.loop.disable_nonforced")).index;
    return property_number(shape, "llvm.loop.vectorize.enable", is_wanted || request->lanes) && request->lanes != 1 &&
           !property_number(shape, "llvm.loop.isvectorized", 0);
}

// A quick test that most loops fail. Packed lanes are narrower than a word, and so must all accesses be.
static bool is_candidate(const Function *function, const Loop *loop) {
    unsigned count = 0;
    if (loop->height || loop->blocks.count > (packs_lanes(function) ? MOST_LOOP_BLOCKS / 4 : MOST_LOOP_BLOCKS))
        return false;
    bool has_access = false;
    FOR_EACH(block, &loop->blocks) {
        FOR_EACH_INSTRUCTION(value, function, *block) {
            Opcode opcode = opcode_of(function, value);
            if (++count > MOST_LOOP_VALUES || opcode > OP_BRANCH || is_call(function, value)) return false;
            if (opcode != OP_LOAD && opcode != OP_STORE) continue;
            Type type = accessed_type(function, value);
            if (!is_lane_type(type) || type_width(type) >= register_bits(function)) return false;
            has_access = true;
        }
    }
    return has_access || !packs_lanes(function);
}

static bool has_one_exit(const Function *function, const Loops *loops, const Loop *loop) {
    unsigned exits = 0;
    FOR_EACH(block, &loop->blocks) exits += exits_loop(function, loops, loop, *block);
    return exits == 1;
}

static bool has_usable_count(LoopShape *shape) {
    const TripCount *count = trip_count(shape);
    return count->exact && exit_count_of(count, shape->latch) &&
           count->maximum <= low_mask(shape->function->target->word_bits) &&
           expansion_cost(shape->evolution, count->exact) <= COSTLIEST_COUNT;
}

// Of what the graph stands for. Counting and addressing are much the same either way.
static unsigned scalar_pass_cost(const LoopPlan *plan) {
    const Function *function = plan->shape->function;
    unsigned cost = LOOP_OVERHEAD;
    for (const LoopValue *value = plan->values.items + plan->phis.count;
         value < plan->values.items + plan->values.count; value++)
        cost += value->node || value->access ? scalar_cost(function, value->value) : 0;
    return cost;
}

static LaneCost round_cost(LoopPlan *plan, unsigned lanes) {
    LaneCost cost = graph_cost(&plan->graph, lanes);
    cost.round += LOOP_OVERHEAD;
    cost.setup += FRAME_COST + CHECK_COST * plan->checks.count;
    FOR_EACH(group, &plan->groups) {
        unsigned members = 0;
        for (unsigned index = 0; index < group->stride; index++) members += group->nodes[index] != NULL;
        if (!members) continue;
        unsigned own =
            access_cost(plan->shape->function, group->is_store, group->element, lanes, group->stride, members);
        if (group->is_store && group->has_gaps) own = LANE_STORE_COST * lanes * members;
        *(group->step ? &cost.round : &cost.setup) += own + (group->step < 0 ? 2 * members : 0);
    }
    return cost;
}

// More lanes than a register holds of the narrowest would only lengthen the rest.
static unsigned natural_lanes(const LoopPlan *plan) {
    unsigned narrowest = 64;
    FOR_EACH(root, &plan->graph.roots) narrowest = MIN(narrowest, root->width);
    FOR_EACH(node, &plan->graph.order)
        if ((*node)->opcode == NODE_INPUT || (*node)->opcode == NODE_INDUCTION)
            narrowest = MIN(narrowest, (*node)->held.width);
    return register_bits(plan->shape->function) / narrowest;
}

static bool has_carried_lanes(const LoopPlan *plan) {
    FOR_EACH(phi, &plan->phis)
        if (carries_lanes(phi)) return true;
    return carries_lanes(&plan->counter);
}

// The most that the vector loop can be given.
static uint64_t most_passes(const LoopPlan *plan) {
    return MIN(trip_count(plan->shape)->maximum, (uint64_t)UINT32_MAX) + !plan->needs_scalar_pass;
}

// Leaves the cheapest number of lanes in the plan, and returns what that saves on a usual run of the loop. If passes
// neither depend on each other nor leave anything but their stores, repeating some does no harm.
static int64_t choose_lanes(LoopPlan *plan, Request request) {
    const Function *function = plan->shape->function;
    plan->repeats_passes = !plan->has_dependences && !plan->needs_scalar_pass && !plan->graph.totals.count &&
                           !has_carried_lanes(plan) && !optimizes_for_size(function);
    int64_t scalar = scalar_pass_cost(plan), passes = (int64_t)MIN(most_passes(plan), USUAL_PASSES), best = 0;
    bool is_asked = request.lanes && !packs_lanes(function);
    unsigned most = (unsigned)MIN(MIN(plan->most_lanes, passes), is_asked ? request.lanes : natural_lanes(plan));
    for (unsigned lanes = packs_lanes(function) ? MAX(natural_lanes(plan), 2U) : 2; lanes <= most; lanes *= 2) {
        LaneCost cost = round_cost(plan, lanes);
        int64_t rest = MIN(passes % lanes * scalar, plan->repeats_passes ? cost.round : INT32_MAX);
        int64_t saving = passes * scalar - passes / lanes * cost.round - rest - cost.setup - cost.finish;
        if (request.is_forced) saving = is_asked ? lanes : saving + INT32_MAX;
        if (cost.round >= NOT_VECTORIZABLE || saving <= best) continue;
        best = saving;
        plan->lanes = lanes;
    }
    return best;
}

static void choose_stages(LoopPlan *plan, Request request) {
    const Function *function = plan->shape->function;
    bool is_eager = function->level >= 3 && !optimizes_for_size(function);
    unsigned cost = round_cost(plan, plan->lanes).round - LOOP_OVERHEAD;
    unsigned budget = optimizes_for_size(function) ? 0 : UNROLLING_BUDGET * (is_eager ? 2 : 1);
    plan->copies = request.copies ? 1U << (bit_length(request.copies) - 1) : MOST_COPIES;
    while (!request.copies && plan->copies > 1 &&
           (plan->copies * cost > budget || plan->copies * plan->lanes > most_passes(plan)))
        plan->copies /= 2;
    plan->fewest_lanes = plan->lanes;
    if (!budget || plan->repeats_passes || has_carried_lanes(plan) || packs_lanes(function)) return;
    for (unsigned lanes = plan->lanes / 2; lanes >= (is_eager ? 1 : 2) * FEWEST_LANES_AT_END &&
                                           2 * round_cost(plan, lanes).round < lanes * scalar_pass_cost(plan);
         lanes /= 2)
        plan->fewest_lanes = lanes;
}

// Returns what the plan saves, or 0.
static int64_t plan_loop(LoopPlan *plan, Request request) {
    if (!list_values(plan) || !group_accesses(plan) || !has_usable_count(plan->shape) || !lift_loop(plan) ||
        !order_accesses(plan))
        return 0;
    choose_widths(&plan->graph);
    return choose_lanes(plan, request);
}

// Whether the loop takes words apart or puts them together, as it does if they are pixels.
static bool handles_fields(const LoopPlan *plan) {
    bool has_words = false, has_byte_shift = false;
    FOR_EACH(group, &plan->groups) has_words |= SAME(group->element, TYPE_I32) && group->step;
    FOR_EACH(node, &plan->graph.order)
        has_byte_shift |= ((*node)->opcode == OP_SHL || (*node)->opcode == OP_ASHR) && !(*node)->bits &&
                          (*node)->inputs[1]->number % 8 == 0;
    return has_words && has_byte_shift;
}

// Whether each pass stores whole registers, so that its own instructions may be the better lanes.
static bool fills_registers(const LoopPlan *plan) {
    FOR_EACH(group, &plan->groups)
        if (group->is_store && group->stride * type_width(group->element) >= register_bits(plan->shape->function))
            return true;
    return false;
}

// Null if the loop is better left alone.
static LoopPlan *best_plan(LoopShape *shape, FactCache *facts, Aliasing *aliasing, Request *request) {
    Function *function = shape->function;
    if (!read_request(shape, request) || loop_size(shape, 2 * MOST_LOOP_VALUES) == CANNOT_COPY) return NULL;
    LoopPlan *plans = NEW_UNINITIALIZED(function->scratch, LoopPlan, 2);
    plans[0] = (LoopPlan){shape, {function, facts}, aliasing};
    int64_t saving = plan_loop(&plans[0], *request);
    if (!handles_fields(&plans[0])) return saving ? &plans[0] : NULL;
    plans[1] = (LoopPlan){shape, {function, facts, .has_split_words = true}, aliasing};
    return plan_loop(&plans[1], *request) > saving ? &plans[1] : saving ? &plans[0] : NULL;
}

bool needs_vector_loop(LoopShape *shape) {
    Function *function = shape->function;
    if (packs_lanes(function) || !has_lanes(function) || trip_count(shape)->maximum + 1 < FEWEST_GUARDED_PASSES ||
        !is_candidate(function, shape->loop) || trip_count(shape)->exiting_blocks != 1)
        return false;
    FactCache facts = {0};
    const LoopPlan *plan = best_plan(shape, &facts, &(Aliasing){function}, &(Request){0});
    return plan && plan->checks.count;
}

bool vectorize_loops(Function *function) {
    if (!has_lanes(function) || function_has(function, FUNCTION_STRICTFP)) return false;
    const Loops *loops = canonical_loops_of(function);
    VECTOR(LoopPlan *) plans = {0};
    FactCache facts = {0};
    Aliasing aliasing = {function};
    bool has_joined_lines = false;
    FOR_EACH(loop, &loops->all) {
        LoopShape shape;
        Request request;
        if (loops->is_irreducible || plans.count == MOST_LOOPS || !is_candidate(function, loop) ||
            !has_one_exit(function, loops, loop) || !find_loop_shape(function, loops, loop, &shape))
            continue;
        LoopPlan *plan = best_plan(arena_copy(function->scratch, &shape, sizeof shape), &facts, &aliasing, &request);
        if (!plan) continue;
        if (!request.is_forced && fills_registers(plan) && vectorize_whole_registers(function, shape.latch)) {
            aliasing = (Aliasing){function};
            has_joined_lines = true;
            continue;
        }
        choose_stages(plan, request);
        vector_push(function->scratch, &plans, plan);
    }
    if (!plans.count) return has_joined_lines;
    build_vector_loops(plans.items, plans.count);
    tidy_graph(function);
    return true;
}

// The loop vectorizer. An innermost loop with one exit and a count gets a vector loop in front of it, which makes as
// many passes at a time as it has lanes; the original makes the rest, and all of them if a check finds that arrays
// overlap.
//
// loop_values.c and loop_accesses.c decide whether that is right, loop_widths.c narrows the integers, this file chooses
// the lanes by cost, and loop_frame.c and loop_body.c build the result. Each vectorized loop costs a walk over the
// function, so their number has a budget.
#include "opt/loop/loop.h"
#include "ir/metadata.h"
#include "opt/loop/expand.h"
#include "opt/scalar/scalar.h"
#include "opt/vector/cost.h"
#include "opt/vector/loop_plan.h"
#include "opt/vector/vector.h"
#include "target/target.h"

enum {
    LOOP_OVERHEAD = 2,
    COSTLIEST_COUNT = 12,
    MOST_LIVE_REGISTERS = 12,
    WALK_BUDGET = 1 << 21, // values visited for a function's vector loops
};

static unsigned lane_bits(const LoopPlan *plan, const LoopValue *value) {
    const Function *function = plan->shape.function;
    return opcode_of(function, value->value) == OP_STORE ? type_width(accessed_type(function, value->value))
                                                         : MAX(value->width, 8U);
}

static unsigned registers_for(const LoopPlan *plan, unsigned bits) {
    return (plan->lanes * bits - 1) / plan->shape.function->target->vector_bits + 1;
}

static unsigned value_cost(const LoopPlan *plan, const LoopValue *value) {
    const Function *function = plan->shape.function;
    Opcode opcode = opcode_of(function, value->value);
    unsigned registers = registers_for(plan, lane_bits(plan, value));
    if (value->role == ROLE_REDUCTION) return 0;
    if (opcode == OP_PHI || opcode == OP_BRANCH) return registers * MAX(operand_count(function, value->value) - 1, 1U);
    if (vector_cost(function, value->value, plan->lanes) >= NOT_VECTORIZABLE) return NOT_VECTORIZABLE;
    if (value->access) return registers * (plan->accesses.items[value->access - 1].stride == 1 ? 1 : 2);
    if (opcode >= OP_TRUNC && opcode <= OP_SEXT) return registers / 2;
    bool is_narrowed = type_is_integer(type_of(function, value->value)) && opcode < OP_FADD;
    return is_narrowed
               ? lane_operation_cost(function, opcode, vector_type(integer_type(lane_bits(plan, value)), plan->lanes))
               : vector_cost(function, value->value, plan->lanes);
}

// The registers that are live at once, invariants counted as one each.
static unsigned register_pressure(const LoopPlan *plan) {
    const Function *function = plan->shape.function;
    bool is_live[MOST_LOOP_VALUES] = {0};
    unsigned live = 0, peak = 0, invariants = 0;
    for (uint32_t index = plan->values.count; index--;) {
        const LoopValue *user = &plan->values.items[index];
        if (!user->is_needed || user->role != ROLE_PLAIN) continue;
        live -= is_live[index] ? registers_for(plan, lane_bits(plan, user)) : 0;
        FOR_EACH_OPERAND(input, function, user->value) {
            const LoopValue *source = loop_value(plan, input);
            invariants += !source && !is_constant(function, input) && !type_is_pointer(type_of(function, input));
            if (!source || !source->is_needed || is_live[source - plan->values.items]) continue;
            is_live[source - plan->values.items] = true;
            live += registers_for(plan, lane_bits(plan, source));
        }
        peak = MAX(peak, live);
    }
    return peak + invariants;
}

// For one round.
static unsigned loop_cost(const LoopPlan *plan) {
    unsigned pressure = register_pressure(plan);
    unsigned cost = LOOP_OVERHEAD + 4 * (pressure - MIN(pressure, (unsigned)MOST_LIVE_REGISTERS));
    FOR_EACH(value, &plan->values) cost += value->is_needed ? value_cost(plan, value) : 0;
    return cost;
}

static uint64_t property_number(const LoopShape *shape, String name, uint64_t absent) {
    const Module *module = shape->function->module;
    return metadata_integer(module, metadata_operand(module, shape_property(shape, name), 1), absent);
}

// Leaves the cheapest count in the plan, or 1. Lanes beyond a register of the narrowest elements only lengthen the
// rest.
static void choose_lanes(LoopPlan *plan, uint64_t requested) {
    const Function *function = plan->shape.function;
    unsigned scalar = LOOP_OVERHEAD;
    unsigned narrowest = 64;
    FOR_EACH(value, &plan->values) {
        Opcode opcode = opcode_of(function, value->value);
        if (!value->is_needed || value->role != ROLE_PLAIN) continue;
        scalar += opcode == OP_PHI || opcode == OP_BRANCH || value->access ? 1 : scalar_cost(function, value->value);
        if (value->width != 1) narrowest = MIN(narrowest, lane_bits(plan, value));
    }
    uint64_t maximum = trip_count(&plan->shape)->maximum;
    uint64_t most = MIN(plan->most_lanes, maximum + (maximum != UNBOUNDED && !plan->needs_scalar_pass));
    most = MIN(most, requested ? requested : function->target->vector_bits / narrowest);
    unsigned best = 1;
    uint64_t best_cost = requested ? NOT_VECTORIZABLE : scalar;
    for (plan->lanes = 2; plan->lanes <= most; plan->lanes *= 2) {
        uint64_t cost = loop_cost(plan);
        if (cost >= NOT_VECTORIZABLE || (!requested && cost * best >= best_cost * plan->lanes)) continue;
        best = plan->lanes;
        best_cost = cost;
    }
    plan->lanes = best;
}

static bool has_usable_count(LoopShape *shape) {
    const Function *function = shape->function;
    const TripCount *count = trip_count(shape);
    return count->exact && count->exiting_blocks == 1 && exit_count_of(count, shape->latch) &&
           count->exact->width <= function->target->word_bits &&
           opcode_of(function, terminator_of(function, shape->latch)) == OP_BRANCH &&
           expansion_cost(&shape->evolution, count->exact) <= COSTLIEST_COUNT;
}

static bool plan_loop(LoopPlan *plan) {
    LoopShape *shape = &plan->shape;
    const Function *function = shape->function;
    uint64_t requested = property_number(shape, STRING("llvm.loop.vectorize.width"), 0);
    bool is_wanted = function->goal == GOAL_SPEED && function->level >= 2;
    if (!property_number(shape, STRING("llvm.loop.vectorize.enable"), is_wanted || requested) || requested == 1)
        return false;
    if (loop_size(shape, 2 * MOST_LOOP_VALUES) == CANNOT_COPY || !survey_values(plan) || !has_usable_count(shape) ||
        !survey_accesses(plan))
        return false;
    choose_widths(plan);
    choose_lanes(plan, requested);
    return plan->lanes > 1;
}

bool vectorize_loops(Function *function) {
    if (!function->target->vector_bits || function_has(function, FUNCTION_NOIMPLICITFLOAT | FUNCTION_STRICTFP))
        return false;
    canonicalize_loops(function);
    BlockVector headers = {0};
    FOR_EACH(loop, &loops_of(function)->all)
        if (!loop->height && !loops_of(function)->is_irreducible)
            vector_push(function->scratch, &headers, loop->header);
    uint64_t visited = 0;
    FOR_EACH(header, &headers) {
        const Loops *loops = loops_of(function);
        LoopPlan plan = {0};
        if (visited > WALK_BUDGET || !find_loop_shape(function, loops, loop_of(loops, *header), &plan.shape) ||
            !plan_loop(&plan))
            continue;
        build_vector_loop(&plan);
        visited += function->value_count;
    }
    if (visited) simplify_control_flow(function);
    return visited;
}

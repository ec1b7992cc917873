// Finds what each of a loop's values is for. The header's phis must be inductions, reductions or copies of the last
// pass's value. Branches within the loop become selects, so what they guard must be safe to run in every pass.
#include "analysis/address.h"
#include "ir/effects.h"
#include "opt/vector/cost.h"
#include "opt/vector/loop_plan.h"

static bool is_header_phi(const LoopPlan *plan, Value value) {
    const Function *function = plan->shape.function;
    return opcode_of(function, value) == OP_PHI && SAME(block_of(function, value), plan->shape.loop->header);
}

// Whether every pass accesses the same bytes anyway.
static bool is_accessed_anyway(LoopPlan *plan, Value load) {
    Function *function = plan->shape.function;
    FOR_EACH(other, &plan->values) {
        Opcode opcode = opcode_of(function, other->value);
        if ((opcode == OP_LOAD || opcode == OP_STORE) &&
            runs_once_a_pass(&plan->shape, block_of(function, other->value)) &&
            SAME(operand(function, other->value, 0), operand(function, load, 0)) &&
            SAME(accessed_type(function, other->value), type_of(function, load)))
            return true;
    }
    return false;
}

static bool can_run_in_every_pass(LoopPlan *plan, Value value) {
    Function *function = plan->shape.function;
    Opcode opcode = opcode_of(function, value);
    if (opcode == OP_PHI || opcode == OP_JUMP || opcode == OP_BRANCH || opcode == OP_ASSUME ||
        is_speculatable(function, value))
        return true;
    if (opcode != OP_LOAD && opcode != OP_STORE) return false;
    return runs_once_a_pass(&plan->shape, block_of(function, value)) ||
           (opcode == OP_LOAD && (is_speculatable_load(function, value) || is_accessed_anyway(plan, value)));
}

static Opcode joining_opcode(const Function *function, Value value) {
    Opcode opcode = opcode_of(function, value);
    switch (opcode) {
    case OP_ADD:
    case OP_SUB: return OP_ADD;
    case OP_MUL:
    case OP_AND:
    case OP_OR:
    case OP_XOR:
    case OP_SMIN:
    case OP_SMAX:
    case OP_UMIN:
    case OP_UMAX: return opcode;
    case OP_FADD:
    case OP_FSUB:
    case OP_FMULADD:
    case OP_FMUL:
        return !(instruction_of(function, value)->flags & FLAG_REASSOCIATE) ? OP_ERASED
               : opcode == OP_FMUL                                          ? OP_FMUL
                                                                            : OP_FADD;
    default: return OP_ERASED;
    }
}

// A bit for each operand that is a partial result.
static unsigned partial_operands(const LoopPlan *plan, Value value, const bool *is_partial) {
    unsigned mask = 0;
    FOR_EACH_OPERAND(input, plan->shape.function, value) {
        const LoopValue *source = loop_value(plan, input);
        if (source && is_partial[source - plan->values.items]) mask |= 1U << MIN(input_at.index, 31U);
    }
    return mask;
}

// A partial result may be joined with a term, or chosen against another partial result.
static bool continues_reduction(const LoopPlan *plan, Value value, unsigned partials, Opcode *join) {
    const Function *function = plan->shape.function;
    Opcode opcode = opcode_of(function, value);
    if (opcode == OP_SELECT) return partials == 6;
    if (opcode == OP_PHI) return partials == low_mask(operand_count(function, value));
    Opcode own = joining_opcode(function, value);
    if (own == OP_ERASED || (*join != OP_ERASED && *join != own)) return false;
    *join = own;
    return opcode == OP_FMULADD ? partials == 4
                                : partials == 1 || (partials == 2 && opcode != OP_SUB && opcode != OP_FSUB);
}

static bool recognize_reduction(LoopPlan *plan, LoopValue *phi) {
    const LoopValue *last = loop_value(plan, next_value_of(plan, phi->value));
    bool is_partial[MOST_LOOP_VALUES] = {0};
    is_partial[phi - plan->values.items] = true;
    Opcode join = OP_ERASED;
    FOR_EACH(user, &plan->values) {
        unsigned partials = is_header_phi(plan, user->value) ? 0 : partial_operands(plan, user->value, is_partial);
        if (partials && (user->is_partial || !continues_reduction(plan, user->value, partials, &join))) return false;
        is_partial[user - plan->values.items] |= partials != 0;
    }
    if (!last || !is_partial[last - plan->values.items] || join == OP_ERASED) return false;
    FOR_EACH(member, &plan->values) member->is_partial |= is_partial[member - plan->values.items];
    phi->join = join;
    return true;
}

// Whether the value is a load, perhaps converted, that no store precedes.
static bool can_be_built_first(const LoopPlan *plan, const LoopValue *source) {
    const Function *function = plan->shape.function;
    for (const LoopValue *earlier = plan->values.items; earlier < source; earlier++)
        if (opcode_of(function, earlier->value) == OP_STORE) return false;
    Value value = source->value;
    while (opcode_has(opcode_of(function, value), TRAIT_CAST)) value = operand(function, value, 0);
    return opcode_of(function, value) == OP_LOAD;
}

// The phi may lag by several passes, through other phis. The value that it repeats must be built before its users are.
static bool recognize_previous(const LoopPlan *plan, const LoopValue *phi) {
    const LoopValue *source = phi;
    for (unsigned lag = 0; source && is_header_phi(plan, source->value); lag++)
        source = lag < MOST_LOOP_LANES ? loop_value(plan, next_value_of(plan, source->value)) : NULL;
    if (!source || can_be_built_first(plan, source)) return source;
    for (const LoopValue *user = plan->values.items; user <= source; user++)
        FOR_EACH_OPERAND(input, plan->shape.function, user->value)
            if (SAME(input, phi->value) && !is_header_phi(plan, user->value)) return false;
    return true;
}

static bool classify_phi(LoopPlan *plan, LoopValue *phi) {
    if (is_affine(evolution_of(&plan->shape.evolution, phi->value), plan->shape.loop))
        phi->role = ROLE_INDUCTION;
    else if (recognize_reduction(plan, phi))
        phi->role = ROLE_REDUCTION;
    else if (recognize_previous(plan, phi))
        phi->role = ROLE_PREVIOUS;
    return phi->role != ROLE_PLAIN;
}

static void need(LoopPlan *plan, Value value) {
    LoopValue *needed = loop_value(plan, value);
    if (needed) needed->is_needed = true;
}

// What a value is needed for comes after it, but for the header's phis, whose next values are marked first.
static void mark_needed(LoopPlan *plan) {
    const Function *function = plan->shape.function;
    FOR_EACH(phi, &plan->values) {
        if (phi->role != ROLE_REDUCTION && phi->role != ROLE_PREVIOUS) continue;
        phi->is_needed = true;
        need(plan, next_value_of(plan, phi->value));
    }
    for (LoopValue *user = plan->values.items + plan->values.count; user-- > plan->values.items;) {
        Opcode opcode = opcode_of(function, user->value);
        user->is_needed |=
            opcode == OP_STORE || (opcode == OP_BRANCH && !SAME(block_of(function, user->value), plan->shape.latch));
        if (!user->is_needed || user->role != ROLE_PLAIN) continue;
        FOR_EACH_OPERAND(input, function, user->value)
            if (input_at.index || (opcode != OP_LOAD && opcode != OP_STORE)) need(plan, input);
    }
}

// Uses after the loop get a reduction's total or an induction's last value. For any other, the original runs last.
static bool check_results(LoopPlan *plan) {
    const Function *function = plan->shape.function;
    uint32_t inside_uses[MOST_LOOP_VALUES] = {0};
    bool is_total[MOST_LOOP_VALUES] = {0};
    FOR_EACH(user, &plan->values) {
        FOR_EACH_OPERAND(input, function, user->value)
            if (loop_value(plan, input)) inside_uses[loop_value(plan, input) - plan->values.items]++;
        const LoopValue *next = user->role ? loop_value(plan, next_value_of(plan, user->value)) : NULL;
        if (next && next->is_partial && user->role != ROLE_REDUCTION) return false;
        if (next && user->role != ROLE_PREVIOUS) is_total[next - plan->values.items] = true;
    }
    for (uint32_t index = 0; index < plan->values.count; index++) {
        const LoopValue *value = &plan->values.items[index];
        plan->needs_scalar_pass |= inside_uses[index] < use_count(function, value->value) && !is_total[index];
        Type type = type_of(function, value->value);
        if (value->is_needed && !type_is_void(type) && !is_lane_type(type) && (!SAME(type, TYPE_I1) || value->role))
            return false;
    }
    return true;
}

bool survey_values(LoopPlan *plan) {
    Function *function = plan->shape.function;
    FOR_EACH(block, &plan->shape.loop->blocks) {
        FOR_EACH_INSTRUCTION(value, function, *block) {
            if (plan->values.count == MOST_LOOP_VALUES || is_call(function, value)) return false;
            vector_push(function->scratch, &plan->values,
                        (LoopValue){value, .runs_always = runs_once_a_pass(&plan->shape, *block)});
            *integer_map_slot(function->scratch, &plan->positions, value.index) = plan->values.count;
        }
    }
    FOR_EACH(value, &plan->values)
        if (!can_run_in_every_pass(plan, value->value) ||
            (is_header_phi(plan, value->value) && !classify_phi(plan, value)))
            return false;
    mark_needed(plan);
    return check_results(plan);
}

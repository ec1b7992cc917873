// Groups a loop's loads and stores into vector accesses, and decides what keeps their order right. A vector loop does
// one access for several passes before it goes on to the next, so a later access must not reach, in one of those
// passes, what an earlier one reaches in a later pass. Where constants do not settle that, a check at run time does.
#include "analysis/alias.h"
#include "opt/vector/cost.h"
#include "opt/vector/loop_plan.h"

enum { MOST_ACCESSES = 32, MOST_CHECKS = 12 };

static bool constant_distance(LoopPlan *plan, const Expression *from, const Expression *to, int64_t *distance) {
    const Expression *difference = difference_of(&plan->shape.evolution, to, from);
    *distance = is_constant_expression(difference) ? signed_number(difference) : 0;
    return is_constant_expression(difference);
}

static bool describe_access(LoopPlan *plan, const LoopValue *value, Access *access) {
    Function *function = plan->shape.function;
    Type type = accessed_type(function, value->value);
    const Expression *address = evolution_of(&plan->shape.evolution, operand(function, value->value, 0));
    const Instruction *instruction = instruction_of(function, value->value);
    if (!is_lane_type(type) || !access_is_plain(instruction)) return false;
    *access = (Access){
        address,       0, type_width(type) / 8, instruction->opcode == OP_STORE, (uint32_t)(value - plan->values.items),
        {value->value}};
    if (is_invariant(address, plan->shape.loop)) return !access->is_store;
    if (!is_affine(address, plan->shape.loop) || !is_constant_expression(address->operands[1])) return false;
    int64_t step = signed_number(address->operands[1]);
    int64_t stride = step / (int64_t)access->size;
    access->start = address->operands[0];
    access->stride = (int)stride;
    return step % (int64_t)access->size == 0 && stride >= -1 && stride <= LARGEST_STRIDE;
}

// The group's window slides back if the new member lies before it and there is room at the end.
static bool join_group(LoopPlan *plan, Access *group, const Access *single) {
    const Function *function = plan->shape.function;
    int64_t distance;
    if (group->stride < 2 || group->stride != single->stride || group->is_store != single->is_store ||
        !SAME(accessed_type(function, group->members[0]), accessed_type(function, single->members[0])) ||
        !constant_distance(plan, group->start, single->start, &distance) || distance % (int64_t)group->size)
        return false;
    int64_t index = distance / (int64_t)group->size;
    if (index >= group->stride || index <= -group->stride || (index >= 0 && group->members[index].index)) return false;
    for (int64_t last = group->stride + index; last < group->stride; last++)
        if (group->members[last].index) return false;
    if (index < 0) {
        memmove(group->members - index, group->members, (size_t)(group->stride + index) * sizeof(Value));
        memset(group->members, 0, (size_t)-index * sizeof(Value));
        group->start = single->start;
    }
    group->members[MAX(index, 0)] = single->members[0];
    if (group->is_store) group->position = single->position;
    return true;
}

static bool add_access(LoopPlan *plan, LoopValue *value) {
    Access single;
    if (!describe_access(plan, value, &single)) return false;
    uint32_t index = 0;
    while (index < plan->accesses.count && !join_group(plan, &plan->accesses.items[index], &single)) index++;
    if (index == plan->accesses.count) vector_push(plan->shape.function->scratch, &plan->accesses, single);
    value->access = index + 1;
    return plan->accesses.count <= MOST_ACCESSES;
}

// Grouping moves loads up and stores down. Within one pass that is right if no member passes another on its bytes.
static bool keeps_order_within_pass(const LoopPlan *plan, const Access *earlier, const Access *later,
                                    int64_t distance) {
    for (int first = 0; first < MAX(earlier->stride, 1); first++) {
        int64_t second = first - distance / (int64_t)earlier->size;
        if (second < 0 || second >= MAX(later->stride, 1) || !earlier->members[first].index ||
            !later->members[second].index)
            continue;
        if (loop_value(plan, earlier->members[first]) > loop_value(plan, later->members[second])) return false;
    }
    return true;
}

static bool may_overlap(Aliasing *aliasing, const Access *a, const Access *b) {
    for (unsigned first = 0; first < LARGEST_STRIDE; first++) {
        for (unsigned second = 0; a->members[first].index && second < LARGEST_STRIDE; second++) {
            if (!b->members[second].index) continue;
            Location one = blurred_location(accessed_location(aliasing, a->members[first]));
            Location other = blurred_location(accessed_location(aliasing, b->members[second]));
            if (may_alias(aliasing, &one, &other)) return true;
        }
    }
    return false;
}

static bool order_pair(LoopPlan *plan, Aliasing *aliasing, const Access *earlier, const Access *later) {
    int64_t distance;
    if (earlier->stride != later->stride || earlier->size != later->size ||
        !constant_distance(plan, earlier->start, later->start, &distance)) {
        if (may_overlap(aliasing, earlier, later))
            vector_push(plan->shape.function->scratch, &plan->checks, (OverlapCheck){earlier, later});
        plan->has_dependences |= plan->checks.count;
        return plan->checks.count <= MOST_CHECKS;
    }
    plan->has_dependences = true;
    if (distance % (int64_t)earlier->size || !keeps_order_within_pass(plan, earlier, later, distance)) return false;
    int64_t passes_ahead = distance / ((int64_t)earlier->size * earlier->stride);
    bool is_ahead = earlier->stride < 0 ? distance < 0 : distance > 0;
    if (is_ahead) plan->most_lanes = (unsigned)MIN(passes_ahead, (int64_t)plan->most_lanes);
    return true;
}

bool survey_accesses(LoopPlan *plan) {
    Function *function = plan->shape.function;
    FOR_EACH(value, &plan->values) {
        Opcode opcode = opcode_of(function, value->value);
        if ((opcode == OP_LOAD || opcode == OP_STORE) && value->is_needed && !add_access(plan, value)) return false;
    }
    plan->most_lanes = MOST_LOOP_LANES;
    Aliasing aliasing = {function};
    FOR_EACH(access, &plan->accesses) {
        for (int index = 0; index < access->stride; index++)
            if (!access->members[index].index && access->is_store) return false;
        plan->needs_scalar_pass |= access->stride > 1 && !access->members[access->stride - 1].index;
        FOR_EACH(later, &plan->accesses)
            if (later->position > access->position && (access->is_store || later->is_store) &&
                !order_pair(plan, &aliasing, access, later))
                return false;
    }
    return true;
}

// Groups a loop's loads and stores into vector accesses. Those that fall within one step of each other are a group,
// whose elements are the largest pieces that they can all be cut into. A group of stores may leave gaps.
#include <stdlib.h>

#include "opt/vector/loop_plan.h"

enum { MOST_ACCESSES = 80, FARTHEST_RELATIVE = 1 << 24 };

static void find_family(LoopPlan *plan, Access *access) {
    access->family = plan->accesses.count;
    FOR_EACH(other, &plan->accesses) {
        uint64_t bits;
        if (other->step != access->step || other->family != other - plan->accesses.items ||
            !differ_by_constant(access->start, other->start, &bits))
            continue;
        int64_t distance = sign_extend(bits, access->start->width);
        if (distance < -FARTHEST_RELATIVE || distance > FARTHEST_RELATIVE) continue;
        access->family = other->family;
        access->offset = distance;
        return;
    }
}

static bool list_access(LoopPlan *plan, Value value, uint32_t position) {
    Function *function = plan->shape->function;
    Type type = accessed_type(function, value);
    if (!is_lane_type(type) || !access_is_plain(instruction_of(function, value))) return false;
    const Expression *address = evolution_of(plan->shape->evolution, operand(function, value, 0));
    Access access = {value, position, address, .size = type_width(type) / 8, opcode_of(function, value) == OP_STORE};
    if (!is_invariant(address, plan->shape->loop)) {
        if (!is_affine(address, plan->shape->loop) || !is_constant_expression(address->operands[1])) return false;
        access.start = address->operands[0];
        access.step = signed_number(address->operands[1]);
    }
    if (access.step && llabs(access.step) < access.size) return false; // it overlaps that of the next pass
    if (packs_lanes(function) && llabs(access.step) != access.size) return false;
    find_family(plan, &access);
    vector_push(function->scratch, &plan->accesses, access);
    return plan->accesses.count <= MOST_ACCESSES && llabs(access.step) <= 8 * LARGEST_STRIDE;
}

static int compare_accesses(const void *left, const void *right) {
    const Access *a = left, *b = right;
    if (a->family != b->family) return a->family < b->family ? -1 : 1;
    if (a->is_store != b->is_store) return a->is_store - b->is_store;
    if (a->offset != b->offset) return a->offset < b->offset ? -1 : 1;
    return a->position < b->position ? -1 : 1;
}

// The bytes that the group of `first` spans in each pass.
static int64_t span_of(const Access *first) {
    return first->step ? llabs(first->step) : first->size;
}

static bool joins_group(const Access *first, const Access *next) {
    return next->family == first->family && next->is_store == first->is_store &&
           next->offset + next->size <= first->offset + span_of(first) &&
           (!next->is_store || next->offset >= next[-1].offset + next[-1].size);
}

static Type element_of(const LoopPlan *plan, const Access *first, const Access *end) {
    Type type = accessed_type(plan->shape->function, first->value);
    uint64_t sizes = (uint64_t)span_of(first);
    for (const Access *access = first; access < end; access++)
        sizes |= access->size | (uint64_t)(access->offset - first->offset);
    unsigned width = 8U << count_trailing_zeros(sizes);
    if (plan->graph.has_split_words && width == 32 && first->step && type_is_integer(type)) width = 8;
    return width == type_width(type) ? type : integer_type(width);
}

// A load with a gap at its end would read past what the last pass does. It starts lower instead if the access before
// it shows that there is memory there, and otherwise leaves the last pass to the original.
static bool cover_gap(LoopPlan *plan, Group *group, const Access *first, int64_t gap) {
    const Access *lowest = first;
    while (lowest > plan->accesses.items && lowest[-1].family == first->family && !lowest[-1].is_store) lowest--;
    if (lowest->offset <= first->offset - gap) {
        group->offset -= gap;
        group->start = plus_number(plan->shape->evolution, group->start, -gap);
        return group->start;
    }
    plan->needs_scalar_pass = true;
    return group->step > 0;
}

static bool add_group(LoopPlan *plan, Access *first, const Access *end) {
    Function *function = plan->shape->function;
    Group *group = &plan->groups.items[plan->groups.count++];
    *group = (Group){first->start, first->step, first->family, first->offset, element_of(plan, first, end)};
    int64_t size = type_width(group->element) / 8, bytes = 0, reach = 0;
    group->stride = (unsigned)(span_of(first) / size);
    group->alignment = MIN(access_alignment(instruction_of(function, first->value)), (uint64_t)size);
    group->is_store = first->is_store;
    for (Access *access = first; access < end; access++) {
        access->group = group;
        loop_value(plan, access->value)->access = access;
        group->position = MAX(group->position, access->position);
        group->alignment = MIN(group->alignment, access_alignment(instruction_of(function, access->value)));
        bytes += access->size;
        reach = MAX(reach, access->offset + access->size - first->offset);
    }
    if (!is_supported_stride(group->stride) || (!group->step && group->stride > 1)) return false;
    plan->needs_scalar_pass |= group->is_store && !group->step; // only the last such store counts
    group->has_gaps = bytes < span_of(first);
    if (group->is_store) return true;
    return reach == span_of(first) || cover_gap(plan, group, first, span_of(first) - reach);
}

bool group_accesses(LoopPlan *plan) {
    Function *function = plan->shape->function;
    FOR_EACH(value, &plan->values) {
        Opcode opcode = opcode_of(function, value->value);
        if ((opcode == OP_LOAD || opcode == OP_STORE) &&
            !list_access(plan, value->value, (uint32_t)(value - plan->values.items)))
            return false;
    }
    if (!plan->accesses.count) return true;
    qsort(plan->accesses.items, plan->accesses.count, sizeof(Access), compare_accesses);
    vector_reserve(function->scratch, &plan->groups, plan->accesses.count);
    for (Access *first = plan->accesses.items, *last = first + plan->accesses.count, *end; first < last; first = end) {
        for (end = first + 1; end < last && joins_group(first, end);) end++;
        if (!add_group(plan, first, end)) return false;
    }
    return true;
}

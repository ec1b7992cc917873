// Decides what keeps the order of a loop's accesses right. A round makes, for all its lanes, first the loads and then
// the stores in their order. So an access must not touch what one that comes after it in the round touched before it
// in the original. Within a family that limits the lanes; between families it takes a check at run time.
#include <stdlib.h>

#include "opt/loop/expand.h"
#include "opt/vector/loop_plan.h"

enum { MOST_CHECKS = 16, WIDEST_REGION = 256 };

static void note_dependence(LoopPlan *plan, const Access *access) {
    plan->has_dependences = true;
    access->group->precedes_stores = true;
}

// `first` comes before `second` in a round.
static void limit_lanes(LoopPlan *plan, const Access *first, const Access *second) {
    for (int64_t lead = -MOST_LANES; lead < MOST_LANES; lead++) {
        int64_t distance = first->offset + lead * first->step - second->offset;
        if (distance >= second->size || distance <= -(int64_t)first->size) continue;
        note_dependence(plan, first);
        if (lead > 0 || (!lead && first->position > second->position))
            plan->most_lanes = MIN(plan->most_lanes, (unsigned)lead);
    }
}

static void order_families(LoopPlan *plan) {
    FOR_EACH(store, &plan->accesses) {
        if (!store->is_store) continue;
        FOR_EACH(other, &plan->accesses) {
            if (other->family != store->family || (other->is_store && other->group->position >= store->group->position))
                continue;
            plan->has_dependences = true;
            limit_lanes(plan, other, store);
        }
    }
}

static Region region_from(const LoopPlan *plan, const Access *first) {
    Region region = {first, first, 0, UINT32_MAX, 0};
    for (const Access *end = plan->accesses.items + plan->accesses.count; region.end < end; region.end++) {
        const Access *access = region.end;
        int64_t reach = access->offset + access->size - first->offset;
        if (access->family != first->family || access->is_store != first->is_store || reach > WIDEST_REGION) break;
        region.extent = MAX(region.extent, reach);
        region.earliest = MIN(region.earliest, access->position);
        region.latest = MAX(region.latest, access->position);
    }
    return region;
}

static bool may_overlap(Aliasing *aliasing, Region one, Region other) {
    for (const Access *a = one.first; a < one.end; a++) {
        Location location = blurred_location(accessed_location(aliasing, a->value));
        for (const Access *b = other.first; b < other.end; b++) {
            Location its = blurred_location(accessed_location(aliasing, b->value));
            if (may_alias(aliasing, &location, &its)) return true;
        }
    }
    return false;
}

bool order_accesses(LoopPlan *plan) {
    Function *function = plan->shape->function;
    plan->most_lanes = MOST_LANES;
    order_families(plan);
    VECTOR(Region) regions = {0};
    for (uint32_t index = 0; index < plan->accesses.count;
         index = (uint32_t)(vector_last(&regions).end - plan->accesses.items))
        vector_push(function->scratch, &regions, region_from(plan, plan->accesses.items + index));
    FOR_EACH(second, &regions) {
        if (!second->first->is_store) continue;
        FOR_EACH(first, &regions) {
            if (first->first->family == second->first->family || (first->first->is_store && first > second) ||
                !may_overlap(plan->aliasing, *first, *second))
                continue;
            vector_push(function->scratch, &plan->checks, (OverlapCheck){*first, *second});
            for (const Access *access = first->first; access < first->end; access++) note_dependence(plan, access);
        }
    }
    return plan->most_lanes > 1 && plan->checks.count <= MOST_CHECKS;
}

// The lowest address that a region reaches in `passes` passes, and the one past its highest.
static void find_bounds(Builder *builder, Region region, Value start, Value passes, Value bounds[2]) {
    int64_t step = region.first->step;
    Value last = build_binary(builder, OP_ADD, start, build_with_constant(builder, OP_MUL, passes, step));
    bounds[0] = step < 0 ? build_with_constant(builder, OP_SUB, last, step) : start;
    bounds[1] = build_with_constant(builder, OP_ADD, step < 0 ? start : last, region.extent - MAX(step, 0));
}

// Regions that walk side by side need only stay a round apart. If the loads all come first in a pass, the stores may
// also be level with them, or behind.
static Value build_distance_check(const LoopPlan *plan, Builder *builder, const OverlapCheck *check, Value distance) {
    int64_t step = check->first.first->step, ahead = (plan->lanes - 1) * llabs(step), behind = ahead;
    if (!check->first.first->is_store && check->first.latest < check->second.earliest) behind = -llabs(step);
    int64_t lowest = -(step > 0 ? behind : ahead) - check->second.extent + 1;
    int64_t end = (step > 0 ? ahead : behind) + check->first.extent;
    return build_compare(
        builder, ICMP_UGE, build_with_constant(builder, OP_SUB, distance, lowest),
        signed_constant(builder->function, type_of(builder->function, distance), MAX(end - lowest, 0)));
}

Value build_check(const LoopPlan *plan, Builder *builder, const OverlapCheck *check, Value passes) {
    Evolution *evolution = plan->shape->evolution;
    Type word = type_of(builder->function, passes);
    Value first = expand_as(evolution, builder, check->first.first->start, word);
    Value second = expand_as(evolution, builder, check->second.first->start, word);
    if (check->first.first->step && check->first.first->step == check->second.first->step)
        return build_distance_check(plan, builder, check, build_binary(builder, OP_SUB, second, first));
    Value one[2], other[2];
    find_bounds(builder, check->first, first, passes, one);
    find_bounds(builder, check->second, second, passes, other);
    Value is_below = build_compare(builder, ICMP_ULE, one[1], other[0]);
    return build_binary(builder, OP_OR, is_below, build_compare(builder, ICMP_ULE, other[1], one[0]));
}

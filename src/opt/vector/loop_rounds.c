// Builds one round of a vector loop, which makes a pass for each lane. A load is made when it is first needed, unless a
// store comes that may touch it. With a vector unit each group has a pointer of its own while registers last, since
// such an access can step its pointer but takes no offset.
#include "opt/vector/loop_plan.h"

enum { REGISTERS_FOR_OTHERS = 4 };

static Value group_address(Rounds *rounds, const Group *group) {
    int64_t offset = group->offset - group->leader->offset + MIN(group->step, 0) * rounds->emitter.lanes;
    return build_offset(&rounds->emitter.body, group->leader->pointer, offset, 0);
}

static Value in_pass_order(Rounds *rounds, const Group *group, Value lanes) {
    Builder *builder = &rounds->emitter.body;
    unsigned count = rounds->emitter.lanes;
    if (group->step > 0) return lanes;
    if (!packs_lanes(builder->function)) return build_lane_run(builder, lanes, NO_VALUE, (int)count - 1, -1, count);
    Type word = type_of(builder->function, lanes);
    if (count > 2) return build_unary(builder, OP_BSWAP, lanes);
    return build(builder, make_ternary(OP_FSHL, word, lanes, lanes,
                                       integer_constant(builder->function, word, type_width(word) / 2)));
}

static void load_group(Rounds *rounds, const Group *group) {
    Emitter *emitter = &rounds->emitter;
    Value members[LARGEST_STRIDE];
    if (!group->step) {
        Value scalar = build(&emitter->entry, make_load(group->element, group->pointer, group->alignment));
        group->nodes[0]->vector = build_splat(&emitter->entry, scalar, emitter->lanes);
        return;
    }
    Type type = lanes_type(emitter->body.function, group->element, emitter->lanes * group->stride);
    Value whole = build(&emitter->body, make_load(type, group_address(rounds, group), group->alignment));
    deinterleave(&emitter->body, whole, group->stride, members);
    for (unsigned index = 0; index < group->stride; index++)
        if (group->nodes[index]) group->nodes[index]->vector = in_pass_order(rounds, group, members[index]);
}

static void load_before_stores(Rounds *rounds) {
    FOR_EACH(group, &rounds->plan->groups)
        for (unsigned index = 0; index < group->stride && group->precedes_stores && !group->is_store; index++)
            if (group->nodes[index] && group->nodes[index]->uses && !group->nodes[index]->vector.index)
                load_group(rounds, group);
}

// What lies between may be another thread's.
static void store_lanes(Rounds *rounds, const Group *group, const Value *members) {
    Builder *builder = &rounds->emitter.body;
    Value address = group_address(rounds, group);
    for (unsigned element = 0; element < rounds->emitter.lanes * group->stride; element++) {
        Value member = members[element % group->stride];
        if (!member.index) continue;
        Value lane = integer_constant(builder->function, TYPE_I32, element / group->stride);
        Value scalar = build(builder, make_binary(OP_EXTRACT_ELEMENT, group->element, member, lane));
        build(builder, make_store(build_offset(builder, address, element * type_width(group->element) / 8, 0), scalar,
                                  group->alignment));
    }
}

static void store_group(Rounds *rounds, const Group *group) {
    Emitter *emitter = &rounds->emitter;
    Value members[LARGEST_STRIDE] = {0};
    for (unsigned index = 0; index < group->stride; index++)
        if (group->nodes[index])
            members[index] =
                in_pass_order(rounds, group, lanes_of(emitter, group->nodes[index], type_width(group->element)));
    load_before_stores(rounds);
    if (group->has_gaps) return store_lanes(rounds, group, members);
    Value whole = group->stride > 1 ? interleave(&emitter->body, members, group->stride) : members[0];
    build(&emitter->body, make_store(group_address(rounds, group), whole, group->alignment));
}

static Value step_lanes(Emitter *emitter, const HeaderPhi *phi, unsigned passes) {
    Builder *builder = &emitter->entry;
    Value step = with_lane_width(builder, true, phi->step, phi->node->held.width);
    return build_splat(builder, build_with_constant(builder, OP_MUL, step, passes), emitter->lanes);
}

static Value supply(Emitter *emitter, Node *node) {
    if (node->opcode == NODE_INPUT) {
        load_group((Rounds *)emitter, node->source);
        return node->vector;
    }
    HeaderPhi *phi = node->source;
    Value old = phi->carried;
    if (node->opcode == NODE_INDUCTION) {
        phi->carried = build_binary(&emitter->body, OP_ADD, old, step_lanes(emitter, phi, emitter->lanes));
        return old;
    }
    HeaderPhi *carrier = phi->carrier;
    if (carrier == phi) {
        phi->older = old;
        phi->carried = lanes_of(emitter, node->inputs[0], node->held.width);
    } else {
        lanes_of(emitter, carrier->node, carrier->node->held.width);
    }
    return build_lane_run(&emitter->body, carrier->older, carrier->carried, (int)(emitter->lanes - phi->lag), 1,
                          emitter->lanes);
}

// The nodes are in order, so each comes after the one that it follows.
static void link_previous_values(const LoopPlan *plan) {
    FOR_EACH(item, &plan->graph.order) {
        const Node *node = *item, *source = node->inputs[0];
        if (node->opcode != NODE_PREVIOUS) continue;
        HeaderPhi *phi = node->source, *ahead = source->opcode == NODE_PREVIOUS ? source->source : NULL;
        bool follows = ahead && !ahead->follower && ahead->lag < plan->lanes && source->held.width == node->held.width;
        phi->carrier = follows ? ahead->carrier : phi;
        phi->lag = follows ? ahead->lag + 1 : 1;
        if (follows) ahead->follower = phi;
    }
}

static Value first_previous_lanes(Emitter *emitter, const HeaderPhi *phi) {
    Builder *builder = &emitter->entry;
    Value starts[MOST_LANES];
    unsigned lane = emitter->lanes, width = phi->node->held.width;
    for (; phi; phi = phi->follower) starts[--lane] = with_lane_width(builder, true, phi->start, width);
    while (lane--) starts[lane] = poison_constant(builder->function, type_of(builder->function, starts[lane + 1]));
    return build_gather(builder, starts, emitter->lanes);
}

static Value first_lanes(Emitter *emitter, const HeaderPhi *phi) {
    Builder *builder = &emitter->entry;
    Value start = with_lane_width(builder, true, phi->start, phi->node->held.width);
    Value lanes = build_splat(builder, start, emitter->lanes), numbers[MOST_LANES];
    for (unsigned lane = 0; lane < emitter->lanes; lane++)
        numbers[lane] = integer_constant(builder->function, type_of(builder->function, start), lane);
    Value offsets = build_gather(builder, numbers, emitter->lanes);
    return build_binary(builder, OP_ADD, lanes, build_binary(builder, OP_MUL, step_lanes(emitter, phi, 1), offsets));
}

static bool has_moving_pointer(const Group *group) {
    return group->step && group->leader == group;
}

static void start_pointers(LoopPlan *plan, Builder *builder) {
    const Function *function = builder->function;
    int spare = packs_lanes(function) ? 0 : function->target->register_count - REGISTERS_FOR_OTHERS;
    FOR_EACH(group, &plan->groups)
        spare -= group->step && (group == plan->groups.items || group[-1].family != group->family);
    FOR_EACH(group, &plan->groups) {
        bool has_relative = group > plan->groups.items && group[-1].family == group->family && group->step;
        group->leader = has_relative && spare-- <= 0 ? group[-1].leader : group;
        group->pointer = build_offset(builder, group->pointer, -MIN(group->step, 0), 0);
    }
}

void start_rounds(Rounds *rounds) {
    LoopPlan *plan = rounds->plan;
    Emitter *emitter = &rounds->emitter;
    emitter->supply = supply;
    link_previous_values(plan);
    start_pointers(plan, &emitter->entry);
    FOR_EACH(total, &plan->graph.totals) start_total(emitter, *total);
    FOR_EACH(phi, &plan->phis)
        if (carries_lanes(phi))
            phi->carried = (phi->role == ROLE_PREVIOUS ? first_previous_lanes : first_lanes)(emitter, phi);
    if (carries_lanes(&plan->counter)) plan->counter.carried = first_lanes(emitter, &plan->counter);
}

CarriedValues list_carried(LoopPlan *plan) {
    Arena *scratch = plan->shape->function->scratch;
    CarriedValues carried = {0};
    FOR_EACH(group, &plan->groups)
        if (has_moving_pointer(group)) vector_push(scratch, &carried, &group->pointer);
    FOR_EACH(total, &plan->graph.totals) vector_push(scratch, &carried, &(*total)->accumulator);
    FOR_EACH(phi, &plan->phis)
        if (carries_lanes(phi)) vector_push(scratch, &carried, &phi->carried);
    if (carries_lanes(&plan->counter)) vector_push(scratch, &carried, &plan->counter.carried);
    return carried;
}

void move_pointers(Rounds *rounds, Value passes) {
    Builder *builder = &rounds->emitter.body;
    FOR_EACH(group, &rounds->plan->groups)
        if (has_moving_pointer(group))
            group->pointer =
                build_ptradd(builder, group->pointer, build_with_constant(builder, OP_MUL, passes, group->step), 0);
}

void build_round(Rounds *rounds) {
    LoopPlan *plan = rounds->plan;
    Emitter *emitter = &rounds->emitter;
    Function *function = plan->shape->function;
    forget_vectors(&plan->graph, !packs_lanes(function)); // packed invariants are made in the round itself
    FOR_EACH(total, &plan->graph.totals) add_to_total(emitter, *total);
    FOR_EACH(value, &plan->values) {
        const Access *access = value->access;
        if (!access || !access->is_store || !access->step || access->position != access->group->position) continue;
        emitter->body.location = origin_of(function, value->value)->location;
        store_group(rounds, access->group);
    }
    FOR_EACH(phi, &plan->phis)
        if (carries_lanes(phi)) lanes_of(emitter, phi->node, phi->node->held.width);
    move_pointers(rounds, integer_constant(function, integer_type(function->target->word_bits), emitter->lanes));
}

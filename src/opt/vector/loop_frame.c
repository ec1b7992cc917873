// Builds what surrounds a vector loop's body: the tests that choose it, its phis, and the values with which the
// original goes on.
#include "ir/floats.h"
#include "opt/loop/expand.h"
#include "opt/vector/loop_body.h"
#include "opt/vector/shuffles.h"
#include "target/target.h"

const LoopValue *narrow_term(const LoopPlan *plan, const LoopValue *reduction) {
    const Function *function = plan->shape.function;
    Value sum = next_value_of(plan, reduction->value);
    if (opcode_of(function, sum) != OP_ADD || use_count(function, reduction->value) != 1) return NULL;
    uint32_t position = SAME(operand(function, sum, 0), reduction->value);
    const LoopValue *term = loop_value(plan, operand(function, sum, position));
    bool is_narrow =
        SAME(operand(function, sum, !position), reduction->value) && term && term->width < reduction->width;
    return is_narrow && term->width * plan->lanes >= plan->shape.function->target->vector_bits ? term : NULL;
}

// The lowest address that an access reaches in `passes` passes, and the one past its highest.
static void find_bounds(Builder *builder, const Access *access, Value passes, Value bounds[2]) {
    Value start = build_cast(builder, OP_PTRTOINT, type_of(builder->function, passes), access->base);
    if (access->stride <= 0) start = build_with_constant(builder, OP_ADD, start, access->size);
    Value distance = build_with_constant(builder, OP_MUL, passes, (int64_t)access->stride * access->size);
    bounds[access->stride <= 0] = start;
    bounds[access->stride > 0] = access->stride ? build_binary(builder, OP_ADD, start, distance)
                                                : build_with_constant(builder, OP_SUB, start, access->size);
}

// Accesses that walk side by side may overlap, as long as the later one is not just ahead.
static Value is_safe(const LoopPlan *plan, Builder *builder, OverlapCheck check, Value passes) {
    Value earlier[2], later[2];
    find_bounds(builder, check.earlier, passes, earlier);
    find_bounds(builder, check.later, passes, later);
    if (check.earlier->stride == 1 && check.later->stride == 1 && check.earlier->size == check.later->size) {
        Value lead = build_with_constant(builder, OP_SUB, build_binary(builder, OP_SUB, later[0], earlier[0]), 1);
        return build_compare(
            builder, ICMP_UGE, lead,
            integer_constant(builder->function, type_of(builder->function, lead), plan->lanes * check.later->size - 1));
    }
    Value is_below = build_compare(builder, ICMP_ULE, earlier[1], later[0]);
    return build_binary(builder, OP_OR, is_below, build_compare(builder, ICMP_ULE, later[1], earlier[0]));
}

static Value identity_of(Function *function, Opcode join, Type type) {
    if (join == OP_FADD || join == OP_FMUL)
        return float_constant(function, type, float_bits(lane_type(type), join == OP_FADD ? -0.0 : 1.0));
    return integer_constant(function, type, join == OP_MUL);
}

static bool is_idempotent(Opcode join) {
    return join == OP_AND || join == OP_OR || (join >= OP_SMIN && join <= OP_UMAX);
}

// What the frame keeps of a phi of the header.
typedef struct {
    Value start, step;
} Carried;

static Value first_lanes(VectorBody *body, const LoopValue *phi, Carried carried) {
    Builder *builder = &body->entry;
    Function *function = builder->function;
    unsigned lanes = body->plan->lanes;
    Type type = type_of(function, phi->value);
    if (phi->role == ROLE_REDUCTION && !is_idempotent(phi->join)) {
        const LoopValue *term = narrow_term(body->plan, phi);
        return identity_of(function, phi->join, vector_type(type, term ? lanes * term->width / phi->width : lanes));
    }
    Value start = build_splat(builder, carried.start, lanes);
    if (phi->role != ROLE_INDUCTION) return start;
    Value numbers[MOST_LOOP_LANES];
    for (unsigned lane = 0; lane < lanes; lane++) numbers[lane] = integer_constant(function, type, lane);
    Value offsets = build_binary(builder, OP_MUL, build_splat(builder, carried.step, lanes),
                                 aggregate_constant(function, vector_type(type, lanes), numbers, lanes));
    return build_binary(builder, OP_ADD, start, offsets);
}

static Value next_lanes(VectorBody *body, const LoopValue *phi, Carried carried) {
    unsigned lanes = body->plan->lanes;
    if (phi->role != ROLE_INDUCTION) return lanes_of(body, next_value_of(body->plan, phi->value), phi->width);
    return build_binary(
        &body->body, OP_ADD, phi->vector,
        build_splat(&body->entry, build_with_constant(&body->entry, OP_MUL, carried.step, lanes), lanes));
}

// What the phi is after `passes` passes, given its next lanes.
static Value final_value(const LoopPlan *plan, Builder *builder, const LoopValue *phi, Carried carried, Value lanes,
                         Value passes) {
    Function *function = builder->function;
    Type type = type_of(function, phi->value);
    if (phi->role == ROLE_PREVIOUS)
        return build(builder, make_binary(OP_EXTRACT_ELEMENT, type, lanes,
                                          integer_constant(function, TYPE_I32, plan->lanes - 1)));
    if (phi->role == ROLE_INDUCTION) {
        Value distance = build_binary(
            builder, OP_MUL, build_resize(builder, OP_ZEXT, type_of(function, carried.step), passes), carried.step);
        return build_binary(builder, type_is_pointer(type) ? OP_PTRADD : OP_ADD, carried.start, distance);
    }
    uint16_t flags = type_is_float(type) ? FLAG_REASSOCIATE | FLAG_APPROXIMATE : 0;
    Value total = build(builder, (Instruction){OP_REDUCE, (uint8_t)phi->join, flags, type, .operands = {lanes}});
    return is_idempotent(phi->join) ? total : build_flagged(builder, phi->join, flags, carried.start, total);
}

typedef struct {
    Value passes;  // of the original in all; 0 if that is too many for a word
    Value covered; // by the vector loop
    Value enters;
    Carried *carried; // by the position of each phi
} Frame;

static Frame prepare_frame(LoopPlan *plan) {
    LoopShape *shape = &plan->shape;
    Function *function = shape->function;
    Evolution *evolution = &shape->evolution;
    Builder builder = preheader_builder(shape);
    Frame frame = {.carried = NEW_ARRAY(function->scratch, Carried, plan->values.count)};
    Value count =
        expand(evolution, &builder,
               resized(evolution, EXPRESSION_ZERO_EXTEND, trip_count(shape)->exact, function->target->word_bits));
    frame.passes = build_with_constant(&builder, OP_ADD, count, 1);
    frame.covered =
        build_with_constant(&builder, OP_AND, plan->needs_scalar_pass ? count : frame.passes, -(int64_t)plan->lanes);
    frame.enters = build_compare(&builder, ICMP_NE, frame.covered, zero_constant(function, type_of(function, count)));
    FOR_EACH(access, &plan->accesses) access->base = expand(evolution, &builder, access->start);
    FOR_EACH(check, &plan->checks)
        frame.enters = build_binary(&builder, OP_AND, frame.enters, is_safe(plan, &builder, *check, frame.covered));
    for (uint32_t index = 0; plan->values.items[index].role != ROLE_PLAIN; index++) {
        const LoopValue *phi = &plan->values.items[index];
        frame.carried[index].start = phi_input(function, phi->value, shape->preheader);
        if (phi->role == ROLE_INDUCTION)
            frame.carried[index].step = expand(evolution, &builder, evolution_of(evolution, phi->value)->operands[1]);
    }
    return frame;
}

static Value start_phi(Function *function, Block header, Value first) {
    Value phi = insert_phi(function, header, type_of(function, first));
    set_operand(function, phi, 0, first);
    return phi;
}

// Returns the block after the vector loop, and leaves in `last` the next lanes of each phi.
static Block build_rounds(LoopPlan *plan, const Frame *frame, Block entry, Value *last) {
    Function *function = plan->shape.function;
    Block header = create_block(function);
    VectorBody body = {plan, builder_before(function, append_jump(function, entry, header)),
                       builder_at_end(function, header)};
    body.index = start_phi(function, header, zero_constant(function, type_of(function, frame->covered)));
    LoopValue *values = plan->values.items;
    for (uint32_t index = 0; values[index].role != ROLE_PLAIN; index++) {
        LoopValue *phi = &values[index];
        if (phi->is_needed) phi->carried = start_phi(function, header, first_lanes(&body, phi, frame->carried[index]));
        if (phi->role != ROLE_PREVIOUS) phi->vector = phi->carried;
    }
    build_vector_body(&body);
    for (uint32_t index = 0; values[index].role != ROLE_PLAIN; index++)
        if (values[index].is_needed) last[index] = next_lanes(&body, &values[index], frame->carried[index]);
    Value next = build_with_constant(&body.body, OP_ADD, body.index, plan->lanes);
    Block after = create_block(function);
    append_branch(function, header, build_compare(&body.body, ICMP_NE, next, frame->covered), header, after);
    set_operand(function, body.index, 1, next);
    for (uint32_t index = 0; values[index].role != ROLE_PLAIN; index++)
        if (values[index].is_needed) set_operand(function, values[index].carried, 1, last[index]);
    return after;
}

// If passes neither depend on each other nor leave anything but their stores, repeating some does no harm.
static bool can_repeat_passes(const LoopPlan *plan) {
    FOR_EACH(value, &plan->values)
        if (value->role != ROLE_PLAIN && value->is_needed) return false;
    return !plan->has_dependences && !plan->needs_scalar_pass && !optimizes_for_size(plan->shape.function);
}

// Makes the remaining passes by one more round, which ends with the last and so overlaps the round before.
static Block build_last_round(LoopPlan *plan, const Frame *frame, Block block) {
    Function *function = plan->shape.function;
    Block round = create_block(function);
    Block after = create_block(function);
    Builder builder = builder_at_end(function, block);
    Value branch =
        append_branch(function, block, build_compare(&builder, ICMP_NE, frame->covered, frame->passes), round, after);
    VectorBody body = {plan, builder_before(function, branch), builder_at_end(function, round)};
    body.index = build_with_constant(&body.body, OP_SUB, frame->passes, plan->lanes);
    build_vector_body(&body);
    append_jump(function, round, after);
    return after;
}

void build_vector_loop(LoopPlan *plan) {
    LoopShape *shape = &plan->shape;
    Function *function = shape->function;
    Frame frame = prepare_frame(plan);
    Cloner cloner = start_copying(function, &(LoopShapeVector){shape, 1});
    Block entry = guard_front_loop(&cloner, shape, detach_loop(&cloner, shape), frame.enters);
    Value *last = NEW_ARRAY(function->scratch, Value, plan->values.count);
    Block after = build_rounds(plan, &frame, entry, last);
    if (can_repeat_passes(plan)) {
        after = build_last_round(plan, &frame, after);
        frame.covered = frame.passes;
    }
    builder_move_to_end(&cloner.builder, after);
    for (uint32_t index = 0; plan->values.items[index].role != ROLE_PLAIN; index++) {
        const LoopValue *phi = &plan->values.items[index];
        last[index] = final_value(plan, &cloner.builder, phi, frame.carried[index], last[index], frame.covered);
        cloner.values[next_value_of(plan, phi->value).index] = last[index];
    }
    ValueVector results = exit_results(&cloner, shape);
    for (uint32_t index = 0; plan->values.items[index].role != ROLE_PLAIN; index++)
        cloner.values[plan->values.items[index].value.index] = last[index];
    Value remains =
        plan->needs_scalar_pass ? NO_VALUE : build_compare(&cloner.builder, ICMP_NE, frame.covered, frame.passes);
    finish_front_loop(&cloner, shape, after, remains, &results);
}

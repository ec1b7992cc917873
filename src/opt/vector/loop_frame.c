// Builds what surrounds the rounds of a vector loop:
//
//     if there are enough passes, and the checks hold:
//         the main loop, with several rounds in each turn
//         for each lower bit of the number of passes, down to the fewest lanes: that many passes
//         perhaps a last round that overlaps those, or else the values with which the original goes on
//     the original, for what remains
#include "opt/loop/expand.h"
#include "opt/vector/loop_plan.h"

typedef struct {
    Rounds rounds;
    Value enters;
    Function *function;
    CarriedValues carried;
    Value passes;    // of the original in all; 0 if that is too many for a word
    Value available; // to the vector loop
    Value covered;   // by whole rounds
} Frame;

static Value is_not_zero(Builder *builder, Value value) {
    return build_compare(builder, ICMP_NE, value, zero_constant(builder->function, type_of(builder->function, value)));
}

static void prepare_frame(Frame *frame, LoopPlan *plan) {
    LoopShape *shape = plan->shape;
    Evolution *evolution = shape->evolution;
    Builder builder = preheader_builder(shape);
    Value count = expand(
        evolution, &builder,
        resized(evolution, EXPRESSION_ZERO_EXTEND, trip_count(shape)->exact, frame->function->target->word_bits));
    frame->passes = build_with_constant(&builder, OP_ADD, count, 1);
    frame->available = plan->needs_scalar_pass ? count : frame->passes;
    frame->covered = build_with_constant(&builder, OP_AND, frame->available, -(int64_t)plan->fewest_lanes);
    Value enters = is_not_zero(&builder, frame->covered);
    // The pass after the vector loop must not read what a store that was left to it would have written already.
    Value checked = build_with_constant(&builder, OP_ADD, frame->covered, plan->needs_scalar_pass);
    FOR_EACH(check, &plan->checks)
        enters = build_binary(&builder, OP_AND, enters, build_check(plan, &builder, check, checked));
    FOR_EACH(phi, &plan->phis)
        if (phi->role == ROLE_INDUCTION)
            phi->step = expand(evolution, &builder, evolution_of(evolution, phi->value)->operands[1]);
    FOR_EACH(group, &plan->groups) group->pointer = expand(evolution, &builder, group->start);
    frame->enters = enters;
}

// A value from another loop, which may get a vector loop too, needs a real use for that to redirect.
static void hold(const LoopShape *shape, Value *slot) {
    Function *function = shape->function;
    Block home = block_of(function, *slot);
    const Loop *loop = home.index ? loop_of(shape->loops, home) : NULL;
    if (loop && !loop->height)
        *slot = insert_instruction(function, terminator_of(function, shape->preheader),
                                   make_unary(OP_FREEZE, type_of(function, *slot), *slot));
}

static void hold_invariants(Frame *frame, LoopPlan *plan) {
    Value *own[] = {&frame->enters, &frame->passes, &frame->available, &frame->covered};
    for (size_t index = 0; index < COUNT_OF(own); index++) hold(plan->shape, own[index]);
    FOR_EACH(phi, &plan->phis) {
        hold(plan->shape, &phi->start);
        hold(plan->shape, &phi->step);
    }
    FOR_EACH(group, &plan->groups) hold(plan->shape, &group->pointer);
    FOR_EACH(node, &plan->graph.nodes)
        if ((*node)->opcode == NODE_SCALARS) hold(plan->shape, (*node)->source);
}

// A part of the frame that may be skipped.
typedef struct {
    Block after;
    ValueVector skipped; // what is carried then
} Stage;

// Leaves the body's builder in the stage. False if that surely does not run.
static bool enter_stage(Frame *frame, Stage *stage, Value runs) {
    Builder *builder = &frame->rounds.emitter.body;
    *stage = (Stage){0};
    if (is_integer_constant(frame->function, runs)) return constant_bits(frame->function, runs);
    Block body = create_block(frame->function);
    stage->after = create_block(frame->function);
    append_branch(frame->function, builder->block, runs, body, stage->after);
    FOR_EACH(slot, &frame->carried) vector_push(frame->function->scratch, &stage->skipped, **slot);
    builder_move_to_end(builder, body);
    return true;
}

static Value append_phi(Function *function, Block block, Value first, Value second) {
    return append_instruction(
        function, block,
        make_list(function, OP_PHI, type_of(function, first), (Value[]){first, second}, 1 + !!second.index));
}

static void leave_stage(Frame *frame, const Stage *stage) {
    Builder *builder = &frame->rounds.emitter.body;
    if (!stage->after.index) return;
    append_jump(frame->function, builder->block, stage->after);
    const Value *skipped = stage->skipped.items;
    FOR_EACH(slot, &frame->carried) **slot = append_phi(frame->function, stage->after, *skipped++, **slot);
    builder_move_to_end(builder, stage->after);
}

static void build_rounds(Frame *frame, unsigned passes) {
    for (unsigned done = 0; done < passes; done += frame->rounds.emitter.lanes) build_round(&frame->rounds);
}

static void build_turns(Frame *frame, Value turns, unsigned passes) {
    Function *function = frame->function;
    Builder *builder = &frame->rounds.emitter.body;
    Block header = create_block(function), after = create_block(function);
    append_jump(function, builder->block, header);
    Value counter = append_phi(function, header, turns, NO_VALUE);
    FOR_EACH(slot, &frame->carried) **slot = append_phi(function, header, **slot, NO_VALUE);
    builder_move_to_end(builder, header);
    build_rounds(frame, passes);
    Value next = build_with_constant(builder, OP_ADD, counter, -1);
    Value branch = append_branch(function, header, is_not_zero(builder, next), header, after);
    instruction_of(function, branch)->detail = LATCH_OF_FINISHED_LOOP;
    set_operand(function, counter, 1, next);
    FOR_EACH(slot, &frame->carried) set_operand(function, counter = next_instruction(function, counter), 1, **slot);
    builder_move_to_end(builder, after);
}

static void build_main_loop(Frame *frame, const LoopPlan *plan) {
    Builder *builder = &frame->rounds.emitter.body;
    unsigned passes = plan->lanes * plan->copies;
    Value turns = build_with_constant(builder, OP_LSHR, frame->available, count_trailing_zeros(passes));
    Stage stage;
    if (!enter_stage(frame, &stage,
                     passes > plan->fewest_lanes ? is_not_zero(builder, turns)
                                                 : boolean_constant(frame->function, true)))
        return;
    if (is_constant_equal_to(frame->function, turns, 1))
        build_rounds(frame, passes);
    else
        build_turns(frame, turns, passes);
    leave_stage(frame, &stage);
}

// A round of fewer lanes has invariants of its own.
static void build_lower_stage(Frame *frame, LoopPlan *plan, unsigned passes) {
    Emitter *emitter = &frame->rounds.emitter;
    Value bit = build_with_constant(&emitter->body, OP_AND, frame->available, passes);
    Stage stage;
    if (!enter_stage(frame, &stage, is_not_zero(&emitter->body, bit))) return;
    if (passes < plan->lanes) {
        emitter->lanes = passes;
        emitter->entry = emitter->body;
        forget_vectors(&plan->graph, false);
    }
    build_rounds(frame, passes);
    leave_stage(frame, &stage);
}

static void build_overlapping_round(Frame *frame, const LoopPlan *plan) {
    Builder *builder = &frame->rounds.emitter.body;
    Value rest = build_with_constant(builder, OP_AND, frame->passes, plan->lanes - 1);
    Stage stage;
    frame->covered = frame->passes;
    if (!enter_stage(frame, &stage, is_not_zero(builder, rest))) return;
    move_pointers(&frame->rounds, build_with_constant(builder, OP_SUB, rest, plan->lanes));
    build_round(&frame->rounds);
    leave_stage(frame, &stage);
}

static Value induction_after(Builder *builder, const HeaderPhi *phi, Value passes) {
    Function *function = builder->function;
    Value distance =
        build_binary(builder, OP_MUL, build_resize(builder, OP_ZEXT, type_of(function, phi->step), passes), phi->step);
    return build_binary(builder, type_is_pointer(type_of(function, phi->value)) ? OP_PTRADD : OP_ADD, phi->start,
                        distance);
}

static Value final_choice(Builder *builder, const HeaderPhi *phi) {
    Type type = type_of(builder->function, phi->value);
    const Node *node = phi->chosen;
    Value number = finish_total(builder, &phi->total), chosen;
    if (node->opcode == NODE_INDUCTION)
        chosen = induction_after(builder, node->source, build_with_constant(builder, OP_SUB, number, 1));
    else if (node->opcode == NODE_SCALARS)
        chosen = *(const Value *)node->source;
    else
        chosen = type_is_float(type) ? float_constant(builder->function, type, (uint32_t)node->number)
                                     : signed_constant(builder->function, type, node->number);
    return build_select(builder, is_not_zero(builder, number), with_lane_width(builder, true, chosen, type_width(type)),
                        phi->start);
}

// What the phi is after the vector loop's passes.
static Value final_value(Frame *frame, const HeaderPhi *phi) {
    Builder *builder = &frame->rounds.emitter.body;
    Type type = type_of(frame->function, phi->value);
    if (phi->role == ROLE_INDUCTION) return induction_after(builder, phi, frame->covered);
    if (phi->role == ROLE_CHOICE) return final_choice(builder, phi);
    if (phi->role == ROLE_TOTAL) return join_total(builder, &phi->total, phi->start);
    Value lane = integer_constant(frame->function, TYPE_I32, frame->rounds.plan->lanes - phi->lag),
          carried = phi->carrier->carried;
    Value last =
        build(builder, make_binary(OP_EXTRACT_ELEMENT, lane_type(type_of(frame->function, carried)), carried, lane));
    return with_lane_width(builder, phi->node->held.is_signed, last, type_width(type));
}

static void hand_over(Frame *frame, LoopPlan *plan, Cloner *cloner) {
    Builder *builder = &frame->rounds.emitter.body;
    ValueVector finals = {0};
    FOR_EACH(phi, &plan->phis) vector_push(frame->function->scratch, &finals, final_value(frame, phi));
    for (uint32_t index = 0; index < finals.count; index++) {
        Value next = next_value_of(plan, plan->phis.items[index].value);
        if (loop_value(plan, next)) cloner->values[next.index] = finals.items[index];
    }
    ValueVector results = exit_results(cloner, plan->shape);
    FOR_EACH(phi, &plan->phis) cloner->values[phi->value.index] = *finals.items++;
    Value remaining = build_binary(builder, OP_SUB, frame->passes, frame->covered);
    finish_front_loop(cloner, plan->shape, builder->block,
                      plan->needs_scalar_pass ? NO_VALUE : is_not_zero(builder, remaining), &results);
    finish_copying(cloner, plan->shape);
    count_remainder(plan->shape, frame->passes, remaining);
}

static void build_frame(Frame *frame, Cloner *cloner) {
    LoopPlan *plan = frame->rounds.plan;
    LoopShape *shape = plan->shape;
    Function *function = frame->function;
    Emitter *emitter = &frame->rounds.emitter;
    Block entry = guard_front_loop(cloner, shape, detach_loop(cloner, shape), frame->enters);
    emitter->body = builder_at_end(function, create_block(function));
    emitter->entry = builder_before(function, append_jump(function, entry, emitter->body.block));
    emitter->entry.location = emitter->body.location =
        origin_of(function, terminator_of(function, shape->latch))->location;
    start_rounds(&frame->rounds);
    frame->carried = list_carried(plan);
    build_main_loop(frame, plan);
    for (unsigned passes = plan->lanes * plan->copies / 2; passes >= plan->fewest_lanes; passes /= 2)
        build_lower_stage(frame, plan, passes);
    if (plan->repeats_passes) build_overlapping_round(frame, plan);
    hand_over(frame, plan, cloner);
}

void build_vector_loops(LoopPlan *const *plans, uint32_t count) {
    Function *function = plans[0]->shape->function;
    Frame *frames = NEW_UNINITIALIZED(function->scratch, Frame, count);
    LoopShapeVector shapes = {0};
    for (uint32_t index = 0; index < count; index++) {
        LoopPlan *plan = plans[index];
        frames[index] = (Frame){{{&plan->graph, plan->lanes}, plan}, .function = function};
        prepare_frame(&frames[index], plan);
        hold_invariants(&frames[index], plan);
        vector_push(function->scratch, &shapes, *plan->shape);
    }
    Cloner cloner = start_copying(function, &shapes);
    for (uint32_t index = 0; index < count; index++) build_frame(&frames[index], &cloner);
}

// Turns each needed instruction into its vector form, in running order and in one block. A block becomes a mask, and a
// phi a chain of selects. Integer promises are dropped, since lanes are narrowed and sums are regrouped.
#include "opt/vector/loop_body.h"

#include "analysis/value_facts.h"
#include "opt/vector/shuffles.h"

static Value build_value(VectorBody *body, const LoopValue *value);

Value with_lane_width(Builder *builder, Opcode extension, Value value, unsigned width) {
    Type type = type_of(builder->function, value);
    return type_has_integers(type) ? build_resize(builder, extension, type_with_lane(type, integer_type(width)), value)
                                   : value;
}

Value lanes_of(VectorBody *body, Value value, unsigned width) {
    LoopPlan *plan = body->plan;
    LoopValue *source = loop_value(plan, value);
    if (!source) return build_splat(&body->entry, with_lane_width(&body->entry, OP_SEXT, value, width), plan->lanes);
    if (!source->vector.index) source->vector = build_value(body, source); // for or by a ROLE_PREVIOUS
    return with_lane_width(&body->body, source->extension, source->vector, width);
}

// A factor that fits half the width is extended in the loop, where a widening multiplication does that for free.
static Value factor_lanes(VectorBody *body, Value factor, unsigned width) {
    Function *function = body->body.function;
    if (loop_value(body->plan, factor) || is_constant(function, factor) || width < 16)
        return lanes_of(body, factor, width);
    Facts facts = value_facts(function, factor);
    unsigned full = type_width(type_of(function, factor));
    bool fits_unsigned = bit_length(facts.highest) <= width / 2;
    if (!fits_unsigned && full - count_sign_bits(facts, full) >= width / 2) return lanes_of(body, factor, width);
    return with_lane_width(&body->body, fits_unsigned ? OP_ZEXT : OP_SEXT, lanes_of(body, factor, width / 2), width);
}

static Value *mask_of(const VectorBody *body, Block block) {
    const LoopShape *shape = &body->plan->shape;
    return &body->masks[shape->loops->positions[block.index] - shape->loop->start];
}

// A select, so that a lane that does not reach the branch cannot bring poison.
static Value edge_mask(VectorBody *body, Block from, Block to) {
    Function *function = body->body.function;
    Value reaches = *mask_of(body, from);
    if (successor_count(function, from) == 1) return reaches;
    Value taken = lanes_of(body, operand(function, terminator_of(function, from), 0), 1);
    if (!SAME(successor(function, from, 0), to)) taken = build_not(&body->body, taken);
    return reaches.index ? build_select(&body->body, reaches, taken, zero_constant(function, type_of(function, taken)))
                         : taken;
}

static void enter_block(VectorBody *body, Block block) {
    Value *mask = mask_of(body, block);
    FOR_EACH(from, &block_at(body->body.function, block)->predecessors) {
        Value edge = edge_mask(body, *from, block);
        *mask = mask->index ? build_binary(&body->body, OP_OR, *mask, edge) : edge;
    }
}

static Value blend(VectorBody *body, const LoopValue *phi) {
    const Function *function = body->body.function;
    Block block = block_of(function, phi->value);
    Value result = NO_VALUE;
    FOR_EACH_OPERAND(input, function, phi->value) {
        Value lanes = lanes_of(body, input, phi->width);
        result = result.index
                     ? build_select(&body->body, edge_mask(body, predecessor(function, block, input_at.index), block),
                                    lanes, result)
                     : lanes;
    }
    return result;
}

static Value access_address(VectorBody *body, const Access *access) {
    Value offset = build_with_constant(&body->body, OP_MUL, body->index, (int64_t)access->stride * access->size);
    Value address = build_ptradd(&body->body, access->base, offset, 0);
    return build_offset(&body->body, address,
                        access->stride < 0 ? -(int64_t)((body->plan->lanes - 1) * access->size) : 0, 0);
}

static uint64_t element_alignment(const Function *function, const Access *access) {
    return MIN(access_alignment(instruction_of(function, access->members[0])), access->size);
}

static Value load_lanes(VectorBody *body, Access *access, Value load) {
    Function *function = body->body.function;
    unsigned lanes = body->plan->lanes;
    Type type = type_of(function, load);
    if (!access->stride)
        return build_splat(
            &body->body, build(&body->body, make_load(type, access->base, element_alignment(function, access))), lanes);
    if (!access->whole.index) {
        Type whole = vector_type(type, lanes * (unsigned)MAX(access->stride, 1));
        access->whole =
            build(&body->body, make_load(whole, access_address(body, access), element_alignment(function, access)));
    }
    int member = 0;
    while (!SAME(access->members[member], load)) member++;
    return build_lane_run(&body->body, access->whole, NO_VALUE, access->stride < 0 ? (int)lanes - 1 : member,
                          access->stride, lanes);
}

static Value interleave(VectorBody *body, const Value *members, unsigned count) {
    unsigned lanes = body->plan->lanes;
    int32_t sources[LARGEST_STRIDE * MOST_LOOP_LANES];
    for (unsigned lane = 0; lane < count * lanes; lane++)
        sources[lane] = (int32_t)(lane % count * lanes + lane / count);
    if (count == 2) return build_lanes(&body->body, members[0], members[1], sources, count * lanes);
    Value first = build_lane_run(&body->body, members[0], members[1], 0, 1, 2 * lanes);
    return build_lanes(&body->body, first, build_lane_run(&body->body, members[2], members[3], 0, 1, 2 * lanes),
                       sources, count * lanes);
}

static void store_lanes(VectorBody *body, const Access *access) {
    Function *function = body->body.function;
    Value members[LARGEST_STRIDE] = {0};
    for (int index = 0; index < MAX(access->stride, 1); index++)
        members[index] = lanes_of(body, operand(function, access->members[index], 1), access->size * 8);
    Value whole = members[0];
    if (access->stride < 0)
        whole = build_lane_run(&body->body, whole, NO_VALUE, (int)body->plan->lanes - 1, -1, body->plan->lanes);
    if (access->stride > 1) whole = interleave(body, members, (unsigned)access->stride);
    build(&body->body, make_store(access_address(body, access), whole, element_alignment(function, access)));
}

// Operands that are held without their sign are ordered and shifted as unsigned numbers.
static void drop_signedness(Instruction *instruction) {
    if (instruction->opcode == OP_ICMP) instruction->detail &= ~PREDICATE_SIGNED;
    if (instruction->opcode == OP_ASHR) instruction->opcode = OP_LSHR;
    if (instruction->opcode == OP_SMIN) instruction->opcode = OP_UMIN;
    if (instruction->opcode == OP_SMAX) instruction->opcode = OP_UMAX;
}

static Value widen(VectorBody *body, const LoopValue *value) {
    const Function *function = body->body.function;
    Instruction instruction = *instruction_of(function, value->value);
    FOR_EACH_OPERAND(input, function, value->value)
        instruction.operands[input_at.index] = (instruction.opcode == OP_MUL ? factor_lanes : lanes_of)(
            body, input, operand_width(body->plan, value, input));
    if (instruction.opcode >= OP_TRUNC && instruction.opcode <= OP_SEXT)
        return with_lane_width(&body->body, instruction.opcode, instruction.operands[0], value->width);
    if (type_has_integers(instruction.type)) instruction.flags = 0;
    if (type_has_integers(instruction.type) && instruction.opcode != OP_ICMP)
        instruction.type = integer_type(value->width);
    if (instruction.opcode == OP_FCMP) instruction.flags = instruction_of(function, value->value)->flags;
    instruction.type = vector_type(instruction.type, body->plan->lanes);
    if (value->extension == OP_ZEXT) drop_signedness(&instruction);
    return build(&body->body, instruction);
}

// Each step halves the lanes and doubles their width, up to that of the sum.
static Value add_in_pairs(VectorBody *body, const LoopValue *reduction, const LoopValue *term) {
    Builder *builder = &body->body;
    Value sums = lanes_of(body, term->value, term->width);
    for (unsigned width = term->width * 2; width <= reduction->width; width *= 2) {
        unsigned count = type_lanes(type_of(builder->function, sums)) / 2;
        Value even =
            with_lane_width(builder, term->extension, build_lane_run(builder, sums, NO_VALUE, 0, 2, count), width);
        sums = build_binary(
            builder, OP_ADD, even,
            with_lane_width(builder, term->extension, build_lane_run(builder, sums, NO_VALUE, 1, 2, count), width));
    }
    return build_binary(builder, OP_ADD, reduction->vector, sums);
}

static const LoopValue *paired_reduction(const LoopPlan *plan, const LoopValue *sum) {
    FOR_EACH_OPERAND(input, plan->shape.function, sum->value) {
        const LoopValue *phi = loop_value(plan, input);
        if (phi && phi->role == ROLE_REDUCTION && narrow_term(plan, phi)) return phi;
    }
    return NULL;
}

static Value build_value(VectorBody *body, const LoopValue *value) {
    LoopPlan *plan = body->plan;
    Opcode opcode = opcode_of(body->body.function, value->value);
    Access *access = value->access ? &plan->accesses.items[value->access - 1] : NULL;
    if (value->role == ROLE_PREVIOUS) {
        Value source = lanes_of(body, next_value_of(plan, value->value), value->width);
        return build_lane_run(&body->body, value->carried, source, (int)plan->lanes - 1, 1, plan->lanes);
    }
    if (opcode == OP_LOAD) return load_lanes(body, access, value->value);
    if (opcode == OP_STORE && &plan->values.items[access->position] == value) store_lanes(body, access);
    if (opcode == OP_STORE || opcode == OP_BRANCH) return NO_VALUE;
    const LoopValue *reduction = value->is_partial ? paired_reduction(plan, value) : NULL;
    if (reduction) return add_in_pairs(body, reduction, narrow_term(plan, reduction));
    Value idiom = value->is_partial ? NO_VALUE : build_idiom(body, value);
    return idiom.index ? idiom : opcode == OP_PHI ? blend(body, value) : widen(body, value);
}

void build_vector_body(VectorBody *body) {
    Function *function = body->body.function;
    body->masks = NEW_ARRAY(function->scratch, Value, body->plan->shape.loop->blocks.count);
    FOR_EACH(access, &body->plan->accesses) access->whole = NO_VALUE;
    FOR_EACH(value, &body->plan->values)
        if (value->role == ROLE_PLAIN) value->vector = NO_VALUE;
    FOR_EACH(value, &body->plan->values) {
        Block block = block_of(function, value->value);
        if (SAME(block_at(function, block)->first, value->value) && !value->runs_always) enter_block(body, block);
        body->body.location = origin_of(function, value->value)->location;
        if (value->is_needed && value->role == ROLE_PLAIN && !value->vector.index)
            value->vector = build_value(body, value);
    }
}

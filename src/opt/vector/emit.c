// Builds the vector instructions for the nodes of a lane graph. What a target does in one instruction, but the IR has
// no opcode for, is written in the usual way for the back end to find.
#include "opt/vector/emit.h"

#include "opt/vector/shuffles.h"

Value with_lane_width(Builder *builder, bool is_signed, Value value, unsigned width) {
    Type type = type_of(builder->function, value);
    if (!type_has_integers(type)) return value;
    return build_resize(builder, is_signed ? OP_SEXT : OP_ZEXT, type_with_width(type, width), value);
}

static Builder *builder_for(Emitter *emitter, const Node *node) {
    return node->is_invariant ? &emitter->entry : &emitter->body;
}

static Type node_type(const Emitter *emitter, const Node *node, unsigned width) {
    return vector_type(node->kind == LANES_FLOAT ? TYPE_FLOAT : integer_type(node->kind == LANES_MASK ? 1 : width),
                       emitter->lanes);
}

static Value build_scalars(Emitter *emitter, const Node *node) {
    Builder *builder = builder_for(emitter, node);
    Value scalars[MOST_LANES];
    for (unsigned lane = 0; lane < node->number; lane++) {
        Value scalar = resolve(builder->function, ((const Value *)node->source)[lane]);
        scalars[lane] = node->kind == LANES_INTEGER ? with_lane_width(builder, true, scalar, node->held.width) : scalar;
    }
    return node->number == 1 ? build_splat(builder, scalars[0], emitter->lanes)
                             : build_gather(builder, scalars, emitter->lanes);
}

// Factors that fit half the width are extended last, and alike, so that a widening multiplication does that for free.
static Value build_product(Emitter *emitter, const Node *node) {
    unsigned width = node->held.width;
    Fit fit = joint_fit(node->inputs[0], node->inputs[1]);
    bool widens = false;
    FOR_EACH_INPUT(input, node) widens |= fit.width < width && input->held.width < width && !input->is_invariant;
    Value factors[2];
    for (unsigned side = 0; side < 2; side++) {
        Value factor = lanes_of(emitter, node->inputs[side], widens ? width / 2 : width);
        factors[side] = with_lane_width(builder_for(emitter, node), fit.is_signed, factor, width);
    }
    return build_binary(builder_for(emitter, node), OP_MUL, factors[0], factors[1]);
}

// Each step halves the lanes.
static Value build_saturation(Emitter *emitter, const Node *node) {
    Builder *builder = builder_for(emitter, node);
    Fit fit = unsaturated_fit(node);
    Value value = lanes_of(emitter, node->inputs[0], fit.width);
    while (fit.width > node->bits) {
        Fit half = {fit.width / 2, node->detail};
        if (fit.is_signed) value = build_with_constant(builder, OP_SMAX, value, lowest_of(half));
        value = build_with_constant(builder, fit.is_signed ? OP_SMIN : OP_UMIN, value, highest_of(half));
        value = with_lane_width(builder, false, value, half.width);
        fit = half;
    }
    return value;
}

// The promise lets a back end fold the sum into a rounding shift.
static unsigned promises_of_sum(const Node *node) {
    if (node->demanded < node->held.width || !node_fits(node, node->held) || !node_fits(node->inputs[0], node->held) ||
        !node_fits(node->inputs[1], node->held))
        return 0;
    return node->held.is_signed ? FLAG_NSW : FLAG_NUW;
}

static Value build_operation(Builder *builder, const Node *node, Instruction instruction) {
    const Value *inputs = instruction.operands;
    bool is_signed = node->held.is_signed;
    Opcode minimum = is_signed ? OP_SMIN : OP_UMIN, maximum = is_signed ? OP_SMAX : OP_UMAX;
    switch (node->opcode) {
    case NODE_COPY: return inputs[0];
    case OP_ZEXT:
    case OP_SEXT:
        if (node->held.width <= node->bits) return inputs[0];
        if (node->opcode == OP_ZEXT)
            return build_with_constant(builder, OP_AND, inputs[0], (int64_t)low_mask(node->bits));
        return with_lane_width(builder, true, with_lane_width(builder, true, inputs[0], node->bits), node->held.width);
    case NODE_DISTANCE:
        if (is_signed && is_number_node(node->inputs[1], 0)) return build_unary(builder, OP_ABS, inputs[0]);
        Value greater = build_binary(builder, maximum, inputs[0], inputs[1]);
        return build_binary(builder, OP_SUB, greater, build_binary(builder, minimum, inputs[0], inputs[1]));
    case OP_SMIN: return build_binary(builder, minimum, inputs[0], inputs[1]);
    case OP_SMAX: return build_binary(builder, maximum, inputs[0], inputs[1]);
    case OP_ASHR:
        if (node->bits) break;
        int64_t amount = MIN(node->inputs[1]->number, node->held.width - 1);
        if (!is_signed && amount < node->inputs[1]->number) return zero_constant(builder->function, instruction.type);
        return build_with_constant(builder, is_signed ? OP_ASHR : OP_LSHR, inputs[0], amount);
    case OP_ICMP: instruction.detail &= is_signed ? UINT8_MAX : ~PREDICATE_SIGNED; break;
    case OP_ADD: instruction.flags = (uint16_t)promises_of_sum(node); break;
    default: break;
    }
    return build(builder, instruction);
}

static Value build_node(Emitter *emitter, Node *node) {
    if (node->opcode == NODE_SCALARS) return build_scalars(emitter, node);
    if (node->opcode >= NODE_INPUT && node->opcode <= NODE_PREVIOUS) return emitter->supply(emitter, node);
    if (node->opcode == NODE_SATURATE) return build_saturation(emitter, node);
    if (node->opcode == OP_MUL) return build_product(emitter, node);
    Instruction instruction = {node->opcode, node->detail, node->flags, node_type(emitter, node, node->held.width)};
    FOR_EACH_INPUT(input, node)
    instruction.operands[input_at - node->inputs] = lanes_of(emitter, input, input_width(node, input));
    return build_operation(builder_for(emitter, node), node, instruction);
}

Value lanes_of(Emitter *emitter, Node *node, unsigned width) {
    Function *function = emitter->graph->function;
    if (packs_lanes(function)) return packed_lanes(emitter, node);
    if (node->opcode == NODE_NUMBER)
        return node->kind == LANES_FLOAT
                   ? float_constant(function, node_type(emitter, node, width), (uint32_t)node->number)
                   : signed_constant(function, node_type(emitter, node, width), node->number);
    if (!node->vector.index) node->vector = build_node(emitter, node);
    if (node->kind != LANES_INTEGER) return node->vector;
    return with_lane_width(builder_for(emitter, node), is_held_signed(node), node->vector, width);
}

void forget_vectors(Graph *graph, bool keeps_invariants) {
    FOR_EACH(node, &graph->order)
        if (!keeps_invariants || !(*node)->is_invariant) (*node)->vector = NO_VALUE;
}

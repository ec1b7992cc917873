// Builds reductions. The accumulator is one register, whatever the number of lanes: a term is joined to it a register
// at a time, and the narrow terms of a sum are first added in pairs until they are as wide as it is.
#include "ir/floats.h"
#include "opt/vector/emit.h"
#include "opt/vector/shuffles.h"

static int64_t integer_identity(Opcode join, unsigned width) {
    switch (join) {
    case OP_MUL: return 1;
    case OP_AND: return -1;
    case OP_SMIN: return (int64_t)low_mask(width - 1);
    case OP_SMAX: return ~(int64_t)low_mask(width - 1);
    case OP_UMIN: return (int64_t)low_mask(width);
    default: return 0;
    }
}

static Value identity_constant(Function *function, Opcode join, Type type) {
    if (!type_has_floats(type)) return signed_constant(function, type, integer_identity(join, type_width(type)));
    double number = join == OP_FADD      ? -0.0
                    : join == OP_FMUL    ? 1
                    : join == OP_MINIMUM ? __builtin_inf()
                                         : -__builtin_inf();
    return float_constant(function, type, float_bits(TYPE_FLOAT, number));
}

Node *identity_node(Graph *graph, Opcode join, Type type) {
    if (is_lane_type(type) && type_is_integer(type))
        return number_node(graph, integer_identity(join, type_width(type)));
    Value identity = identity_constant(graph->function, join, type);
    return scalars_node(graph, &identity, 1, true);
}

// A minimum or maximum is signed or not as the accumulator's lanes are.
static Opcode lane_join(const Total *total) {
    if (total->join == OP_SMIN || total->join == OP_UMIN) return total->held.is_signed ? OP_SMIN : OP_UMIN;
    if (total->join == OP_SMAX || total->join == OP_UMAX) return total->held.is_signed ? OP_SMAX : OP_UMAX;
    return total->join;
}

static unsigned join_flags(const Total *total) {
    return type_is_float(total->type) ? FLOAT_FREEDOMS : 0;
}

void start_total(Emitter *emitter, Total *total) {
    Function *function = emitter->graph->function;
    Type lane = type_is_float(total->type) ? total->type : integer_type(total->held.width);
    Type type = packs_lanes(function) ? integer_type(MAX(total->held.width, register_bits(function)))
                                      : vector_type(lane, register_bits(function) / total->held.width);
    total->accumulator = identity_constant(function, lane_join(total), type);
}

// Halves the lanes and doubles their width.
static Value add_in_pairs(Builder *builder, Value part, bool is_signed) {
    Type type = type_of(builder->function, part);
    Value sides[2];
    for (int side = 0; side < 2; side++)
        sides[side] =
            with_lane_width(builder, is_signed, build_lane_run(builder, part, NO_VALUE, side, 2, type_lanes(type) / 2),
                            2 * type_width(type));
    return build_binary(builder, OP_ADD, sides[0], sides[1]);
}

static void join_term(Emitter *emitter, Total *total, Node *term, Opcode join) {
    Builder *builder = &emitter->body;
    Function *function = builder->function;
    unsigned bits = register_bits(function), width = total->held.width;
    if (total->join == OP_ADD) width = MIN(width, MAX(term->held.width, bits / emitter->lanes));
    Value lanes = lanes_of(emitter, term, width);
    Value identity = identity_constant(function, lane_join(total), type_of(function, lanes));
    for (unsigned first = 0, count = bits / width; first < emitter->lanes; first += count) {
        int32_t sources[MOST_LANES];
        for (unsigned lane = 0; lane < count; lane++)
            sources[lane] = (int32_t)MIN(first + lane, 2 * emitter->lanes - 1);
        Value part = build_lanes(builder, lanes, identity, sources, count);
        while (type_width(type_of(function, part)) < total->held.width)
            part = add_in_pairs(builder, part, is_held_signed(term));
        total->accumulator = build_flagged(builder, join, join_flags(total), total->accumulator, part);
    }
}

// The parts of a wide sum are added one by one, since each may then be an accumulating instruction.
static void add_terms(Emitter *emitter, Total *total, Node *term, bool subtracts) {
    if ((term->opcode != OP_ADD && term->opcode != OP_SUB) || term->held.width < total->held.width || term->uses > 1)
        return join_term(emitter, total, term, subtracts ? OP_SUB : OP_ADD);
    add_terms(emitter, total, term->inputs[0], subtracts);
    add_terms(emitter, total, term->inputs[1], subtracts != (term->opcode == OP_SUB));
}

void add_to_total(Emitter *emitter, Total *total) {
    const Function *function = emitter->graph->function;
    if (packs_lanes(function)) {
        emitter->cost += total->join == OP_ADD ? 0 : NOT_VECTORIZABLE;
        total->accumulator = add_packed_terms(emitter, total->accumulator, total->type, total->term);
    } else if (total->join == OP_ADD) {
        add_terms(emitter, total, total->term, false);
    } else {
        join_term(emitter, total, total->term, lane_join(total));
    }
}

Value finish_total(Builder *builder, const Total *total) {
    Value result = total->accumulator;
    if (!packs_lanes(builder->function))
        result = build(builder, (Instruction){OP_REDUCE, (uint8_t)lane_join(total), (uint16_t)join_flags(total),
                                              lane_type(type_of(builder->function, result)), .operands = {result}});
    return with_lane_width(builder, total->held.is_signed, result, type_width(total->type));
}

Value join_total(Builder *builder, const Total *total, Value start) {
    unsigned flags = total->join == OP_MINIMUM || total->join == OP_MAXIMUM ? FLAG_NO_NANS | FLAG_NO_SIGNED_ZEROS : 0;
    Opcode join = total->join == OP_MINIMUM ? OP_MINNUM : total->join == OP_MAXIMUM ? OP_MAXNUM : total->join;
    return build_flagged(builder, join, flags | join_flags(total), start, finish_total(builder, total));
}

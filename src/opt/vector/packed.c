// Builds a lane graph as operations on bytes or halves that are packed into one word, for targets that have such
// instructions and no vector unit. Each node gives the low bits of its number in each lane. Only a sum's terms may be
// wider than that, since those go straight into the accumulator. The same walk prices the graph, so the two agree.
#include "ir/effects.h"
#include "opt/vector/emit.h"

// Stands for every value while pricing.
static const Value PRICED = {1};

static unsigned lane_bits(const Emitter *emitter) {
    return register_bits(emitter->graph->function) / emitter->lanes;
}

static Type word_type_of(const Emitter *emitter) {
    return integer_type(register_bits(emitter->graph->function));
}

static Value refuse(Emitter *emitter) {
    emitter->cost = MAX(emitter->cost, (unsigned)NOT_VECTORIZABLE);
    return PRICED;
}

static Value word_of(const Emitter *emitter, uint64_t bits) {
    return emitter->is_pricing ? PRICED : integer_constant(emitter->graph->function, word_type_of(emitter), bits);
}

static Value repeated(const Emitter *emitter, uint64_t number, unsigned width) {
    return word_of(emitter, (number & low_mask(width)) * (UINT64_MAX / low_mask(width)));
}

static Value on_words(Emitter *emitter, Opcode opcode, Value left, Value right) {
    emitter->cost++;
    return emitter->is_pricing ? PRICED : build_binary(&emitter->body, opcode, left, right);
}

// The result has the type of the last argument.
static Value call_packed(Emitter *emitter, PackedOperation operation, Fit fit, const Value *arguments, unsigned count) {
    Function *function = emitter->graph->function;
    const char *name = function->target->packed_intrinsic(operation, fit.width, fit.is_signed);
    emitter->cost++;
    if (!name || emitter->is_pricing) return name ? PRICED : refuse(emitter);
    Type result = type_of(function, arguments[count - 1]);
    return build(&emitter->body, make_target_call(function, string_from(name), result, arguments, count));
}

static Value on_lanes(Emitter *emitter, PackedOperation operation, bool is_signed, Value left, Value right) {
    return call_packed(emitter, operation, (Fit){(uint8_t)lane_bits(emitter), is_signed}, (Value[]){left, right}, 2);
}

static bool is_unsigned_lane(const Emitter *emitter, const Node *node) {
    return node_fits(node, (Fit){(uint8_t)lane_bits(emitter), false});
}

// Sets `is_signed` to the way in which the lanes hold both nodes whole, if there is one.
static bool are_whole(const Emitter *emitter, const Node *one, const Node *other, bool *is_signed) {
    Fit fit = joint_fit(one, other);
    *is_signed = fit.is_signed;
    return fit.width <= lane_bits(emitter);
}

static bool is_increment(const Node *node) {
    return node->opcode == OP_ADD && is_number_node(node->inputs[1], 1);
}

// (a + b + 1) >> 1 is a - ((a - b) >> 1). None if `sum` is no sum of two whole lanes.
static Value pack_average(Emitter *emitter, Node *sum) {
    bool rounds = is_increment(sum) && sum->inputs[0]->opcode == OP_ADD, is_signed;
    if (rounds) sum = sum->inputs[0];
    if (sum->opcode != OP_ADD) return NO_VALUE;
    Node *terms[] = {sum->inputs[0], sum->inputs[1]};
    for (unsigned side = 0; side < 2 && !rounds; side++)
        if ((rounds = is_increment(terms[side]))) terms[side] = terms[side]->inputs[0];
    if (!are_whole(emitter, terms[0], terms[1], &is_signed)) return NO_VALUE;
    Value left = packed_lanes(emitter, terms[0]), right = packed_lanes(emitter, terms[1]);
    Value half = on_lanes(emitter, rounds ? PACKED_HALVED_DIFFERENCE : PACKED_HALVED_SUM, is_signed, left, right);
    return rounds ? on_lanes(emitter, PACKED_DIFFERENCE, false, left, half) : half;
}

static Value pack_shift(Emitter *emitter, const Node *node) {
    unsigned width = lane_bits(emitter), amount = (unsigned)node->inputs[1]->number;
    bool is_left = node->opcode == OP_SHL;
    Value average = !is_left && amount == 1 ? pack_average(emitter, node->inputs[0]) : NO_VALUE;
    if (average.index) return average;
    if (amount >= width || (!is_left && !is_unsigned_lane(emitter, node->inputs[0]))) return refuse(emitter);
    Value shifted =
        on_words(emitter, is_left ? OP_SHL : OP_LSHR, packed_lanes(emitter, node->inputs[0]), word_of(emitter, amount));
    return on_words(emitter, OP_AND, shifted,
                    repeated(emitter, is_left ? low_mask(width) << amount : low_mask(width) >> amount, width));
}

// By how much each side exceeds the other. No carry leaves a lane when that is added or subtracted.
static Value pack_ordering(Emitter *emitter, const Node *node) {
    unsigned width = lane_bits(emitter);
    bool is_signed;
    if (!are_whole(emitter, node->inputs[0], node->inputs[1], &is_signed)) return refuse(emitter);
    Value bias = repeated(emitter, UINT64_C(1) << (width - 1), width), sides[2];
    for (unsigned side = 0; side < 2; side++) {
        sides[side] = packed_lanes(emitter, node->inputs[side]);
        if (is_signed) sides[side] = on_words(emitter, OP_XOR, sides[side], bias);
    }
    Value excess = on_lanes(emitter, PACKED_SATURATED_DIFFERENCE, false, sides[0], sides[1]);
    if (node->opcode == NODE_DISTANCE)
        return on_words(emitter, OP_OR, excess,
                        on_lanes(emitter, PACKED_SATURATED_DIFFERENCE, false, sides[1], sides[0]));
    Value extreme = node->opcode == OP_SMIN ? on_words(emitter, OP_SUB, sides[0], excess)
                                            : on_words(emitter, OP_ADD, sides[1], excess);
    return is_signed ? on_words(emitter, OP_XOR, extreme, bias) : extreme;
}

static Value pack_binary(Emitter *emitter, const Node *node) {
    Opcode opcode = node->opcode;
    Value left = packed_lanes(emitter, node->inputs[0]), right = packed_lanes(emitter, node->inputs[1]);
    if (opcode >= OP_AND && opcode <= OP_XOR) return on_words(emitter, opcode, left, right);
    if (opcode == OP_ADD || opcode == OP_SUB)
        return on_lanes(emitter, opcode == OP_ADD ? PACKED_SUM : PACKED_DIFFERENCE, false, left, right);
    if (node->bits != lane_bits(emitter)) return refuse(emitter);
    return on_lanes(emitter, opcode <= OP_UADD_SAT ? PACKED_SATURATED_SUM : PACKED_SATURATED_DIFFERENCE,
                    opcode == OP_SADD_SAT || opcode == OP_SSUB_SAT, left, right);
}

static Value pack_scalar(Emitter *emitter, const Node *node) {
    if (node->number > 1 || !node->is_invariant) return refuse(emitter);
    if (emitter->is_pricing) return PRICED;
    Builder *builder = &emitter->entry;
    Value lane = with_lane_width(builder, true, resolve(builder->function, *(Value *)node->source), lane_bits(emitter));
    return build_binary(builder, OP_MUL, with_lane_width(builder, false, lane, type_width(word_type_of(emitter))),
                        repeated(emitter, 1, lane_bits(emitter)));
}

static Value pack_node(Emitter *emitter, Node *node) {
    unsigned width = lane_bits(emitter);
    switch (node->kind == LANES_INTEGER ? node->opcode : OP_ERASED) {
    case NODE_NUMBER: return repeated(emitter, (uint64_t)node->number, width);
    case NODE_SCALARS: return pack_scalar(emitter, node);
    case NODE_INPUT:
        if (node->bits != width || (node->is_invariant && node->number)) return refuse(emitter);
        return emitter->is_pricing ? PRICED : emitter->supply(emitter, node);
    case NODE_COPY: return packed_lanes(emitter, node->inputs[0]);
    case OP_ZEXT:
    case OP_SEXT: return node->bits < width ? refuse(emitter) : packed_lanes(emitter, node->inputs[0]);
    case OP_SHL:
    case OP_ASHR: return node->bits ? refuse(emitter) : pack_shift(emitter, node);
    case OP_SMIN:
    case OP_SMAX:
    case NODE_DISTANCE: return pack_ordering(emitter, node);
    case OP_ADD:
    case OP_SUB:
    case OP_AND ... OP_XOR:
    case OP_SADD_SAT ... OP_USUB_SAT: return pack_binary(emitter, node);
    default: return refuse(emitter);
    }
}

Value packed_lanes(Emitter *emitter, Node *node) {
    if (!node->vector.index) node->vector = pack_node(emitter, node);
    return node->vector;
}

// Sets the words that hold a factor as signed halves: one, or for bytes the even ones and the odd ones.
static void find_halves(Emitter *emitter, Node *factor, Value halves[2]) {
    Fit fit = joint_fit(factor, factor);
    if (!node_fits(factor, (Fit){16, true}) || (factor->opcode != NODE_NUMBER && fit.width > lane_bits(emitter))) {
        halves[0] = halves[1] = refuse(emitter);
    } else if (factor->opcode == NODE_NUMBER || lane_bits(emitter) == 16) {
        halves[0] = halves[1] = factor->opcode == NODE_NUMBER ? repeated(emitter, (uint64_t)factor->number, 16)
                                                              : packed_lanes(emitter, factor);
    } else {
        Value bytes[] = {packed_lanes(emitter, factor), NO_VALUE};
        bytes[1] = on_words(emitter, OP_LSHR, bytes[0], word_of(emitter, 8));
        for (unsigned odd = 0; odd < 2; odd++)
            halves[odd] = call_packed(emitter, PACKED_EVEN_LANES, fit, &bytes[odd], 1);
    }
}

static Value add_products(Emitter *emitter, Value accumulator, Type type, Node *left, Node *right) {
    PackedOperation operation =
        type_width(type) > type_width(word_type_of(emitter)) ? PACKED_LONG_SUM_OF_PRODUCTS : PACKED_SUM_OF_PRODUCTS;
    Value lefts[2], rights[2];
    find_halves(emitter, left, lefts);
    if (left != right) find_halves(emitter, right, rights);
    for (unsigned odd = 0; odd < emitter->lanes / 2; odd++)
        accumulator = call_packed(emitter, operation, (Fit){16, true},
                                  (Value[]){lefts[odd], (left == right ? lefts : rights)[odd], accumulator}, 3);
    return accumulator;
}

Value add_packed_terms(Emitter *emitter, Value accumulator, Type type, Node *term) {
    if (term->kind != LANES_INTEGER || emitter->cost >= NOT_VECTORIZABLE) return refuse(emitter);
    if (term->opcode == OP_MUL) return add_products(emitter, accumulator, type, term->inputs[0], term->inputs[1]);
    if (term->opcode == OP_ADD && term->uses == 1)
        return add_packed_terms(emitter, add_packed_terms(emitter, accumulator, type, term->inputs[0]), type,
                                term->inputs[1]);
    if (lane_bits(emitter) > 8 || !is_unsigned_lane(emitter, term) ||
        type_width(type) > type_width(word_type_of(emitter)))
        return add_products(emitter, accumulator, type, term, number_node(emitter->graph, 1));
    bool is_distance = term->opcode == NODE_DISTANCE && is_unsigned_lane(emitter, term->inputs[0]) &&
                       is_unsigned_lane(emitter, term->inputs[1]);
    Value left = packed_lanes(emitter, is_distance ? term->inputs[0] : term);
    Value right = is_distance ? packed_lanes(emitter, term->inputs[1]) : word_of(emitter, 0);
    return call_packed(emitter, PACKED_SUM_OF_DISTANCES, (Fit){8}, (Value[]){left, right, accumulator}, 3);
}

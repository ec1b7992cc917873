// States a scalar instruction as nodes of a lane graph. Operands whose high bits matter are extended first, after which
// signed and unsigned operations are the same ones. Division by a constant becomes the narrowest product that is exact
// over the dividend's range.
#include "opt/vector/graph.h"

static Node *typed_node(Graph *graph, Opcode opcode, unsigned bits, Node *const *inputs) {
    return add_node(graph, (Node){opcode, .bits = (uint8_t)bits, .inputs = {inputs[0], inputs[1], inputs[2]}});
}

// With m = 2^s / d + 1, the product x * m exceeds 2^s * x / d by x * (m * d - 2^s) / d. That is harmless while it
// stays below 2^s / d. Null if no product of 64 bits will do.
static Node *divide_by_product(Graph *graph, Node *dividend, int64_t divisor) {
    uint64_t reach = (uint64_t)MAX(dividend->high, -dividend->low);
    for (unsigned shift = bit_length((uint64_t)divisor); shift < 63; shift++) {
        uint64_t power = UINT64_C(1) << shift, factor = power / (uint64_t)divisor + 1;
        if (factor > INT64_MAX / reach) break;
        if ((factor * (uint64_t)divisor - power) * reach >= power) continue;
        Node *floor =
            node_with_number(graph, OP_ASHR, node_with_number(graph, OP_MUL, dividend, (int64_t)factor), shift);
        return binary_node(graph, OP_SUB, floor, node_with_number(graph, OP_ASHR, dividend, 63));
    }
    return NULL;
}

// Rounds toward zero. Null if it is best left to the legalizer.
static Node *divide(Graph *graph, Node *dividend, int64_t divisor) {
    unsigned log = bit_length((uint64_t)divisor - 1);
    if (is_power_of_two((uint64_t)divisor)) {
        Node *bias = node_with_number(graph, OP_AND, node_with_number(graph, OP_ASHR, dividend, 63), divisor - 1);
        return node_with_number(graph, OP_ASHR, binary_node(graph, OP_ADD, dividend, bias), log);
    }
    if (is_power_of_two((uint64_t)divisor + 1) && dividend->low >= 0 && dividend->high / (divisor + 2) < divisor) {
        Node *sum = binary_node(graph, OP_ADD, dividend, node_with_number(graph, OP_ASHR, dividend, log));
        return node_with_number(graph, OP_ASHR, node_with_number(graph, OP_ADD, sum, 1), log);
    }
    return dividend->high || dividend->low ? divide_by_product(graph, dividend, divisor) : dividend;
}

static Node *lift_division(Graph *graph, Opcode opcode, unsigned bits, Node *const *inputs) {
    Fit fit = {(uint8_t)bits, opcode == OP_SDIV || opcode == OP_SREM};
    Node *dividend = extended_node(graph, inputs[0], fit), *divisor = extended_node(graph, inputs[1], fit);
    if (bits > 32 || divisor->opcode != NODE_NUMBER || divisor->number < 2) return give_up(graph);
    Node *quotient = divide(graph, dividend, divisor->number);
    if (!quotient) return typed_node(graph, opcode, bits, inputs);
    if (opcode == OP_UDIV || opcode == OP_SDIV) return quotient;
    return binary_node(graph, OP_SUB, dividend, binary_node(graph, OP_MUL, quotient, divisor));
}

static Node *lift_shift(Graph *graph, Opcode opcode, unsigned bits, Node *const *inputs) {
    Node *shifted =
        opcode == OP_SHL ? inputs[0] : extended_node(graph, inputs[0], (Fit){(uint8_t)bits, opcode == OP_ASHR});
    if (inputs[1]->opcode != NODE_NUMBER || (uint64_t)inputs[1]->number >= bits ||
        (opcode == OP_LSHR && shifted->low < 0))
        return typed_node(graph, opcode, bits, (Node *[3]){shifted, inputs[1]});
    return binary_node(graph, opcode == OP_SHL ? OP_SHL : OP_ASHR, shifted, inputs[1]);
}

// Equality holds under either extension, so it takes the one with narrower lanes. Between unsigned numbers of 64 bits
// the comparison keeps its `bits`.
static Node *lift_comparison(Graph *graph, unsigned predicate, unsigned bits, Node *const *inputs) {
    Node *sides[2][2];
    for (unsigned is_signed = 0; is_signed < 2; is_signed++)
        for (unsigned side = 0; side < 2; side++)
            sides[is_signed][side] = extended_node(graph, inputs[side], (Fit){(uint8_t)bits, is_signed});
    bool is_equality = predicate_is_equality(predicate);
    Node **pair =
        sides[is_equality ? joint_fit(sides[1][0], sides[1][1]).width < joint_fit(sides[0][0], sides[0][1]).width
                          : !!(predicate & PREDICATE_SIGNED)];
    bool is_typed = !is_equality && !(predicate & PREDICATE_SIGNED) && MIN(pair[0]->low, pair[1]->low) < 0;
    if (!is_equality && !is_typed) predicate |= PREDICATE_SIGNED;
    return add_node(graph,
                    (Node){OP_ICMP, LANES_MASK, is_typed ? 64 : 0, (uint8_t)predicate, .inputs = {pair[0], pair[1]}});
}

static Node *lift_extreme(Graph *graph, Opcode opcode, unsigned bits, Node *const *inputs) {
    Fit fit = {(uint8_t)bits, opcode == OP_SMIN || opcode == OP_SMAX};
    Node *left = extended_node(graph, inputs[0], fit), *right = extended_node(graph, inputs[1], fit);
    if (!fit.is_signed && MIN(left->low, right->low) < 0) return typed_node(graph, opcode, bits, inputs);
    return extreme_node(graph, opcode == OP_SMIN || opcode == OP_UMIN ? OP_SMIN : OP_SMAX, left, right);
}

static Node *lift_on_integers(Graph *graph, const Instruction *instruction, unsigned bits, Node *const *inputs) {
    Opcode opcode = instruction->opcode;
    switch (opcode) {
    case OP_ADD ... OP_MUL:
    case OP_AND ... OP_XOR: return binary_node(graph, opcode, inputs[0], inputs[1]);
    case OP_UDIV ... OP_SREM: return lift_division(graph, opcode, bits, inputs);
    case OP_SHL ... OP_ASHR: return lift_shift(graph, opcode, bits, inputs);
    case OP_ICMP: return lift_comparison(graph, instruction->detail, bits, inputs);
    case OP_SMIN ... OP_UMAX: return lift_extreme(graph, opcode, bits, inputs);
    case OP_ABS:
        return bits == 64 ? typed_node(graph, opcode, bits, inputs)
                          : absolute_node(graph, extended_node(graph, inputs[0], (Fit){(uint8_t)bits, true}));
    case OP_CTLZ ... OP_FSHR:
    case OP_SADD_SAT ... OP_USUB_SAT: return typed_node(graph, opcode, bits, inputs);
    case OP_TRUNC:
        if (!SAME(instruction->type, TYPE_I1)) return inputs[0];
        return lift_comparison(graph, ICMP_NE, 8,
                               (Node *[]){node_with_number(graph, OP_AND, inputs[0], 1), number_node(graph, 0)});
    case OP_ZEXT:
    case OP_SEXT: return extended_node(graph, inputs[0], (Fit){(uint8_t)bits, opcode == OP_SEXT});
    case OP_UITOFP:
    case OP_SITOFP:
        if (bits > 32) return give_up(graph);
        return add_node(graph,
                        (Node){opcode, LANES_FLOAT, 32,
                               .inputs = {extended_node(graph, inputs[0], (Fit){(uint8_t)bits, opcode == OP_SITOFP})}});
    case OP_BITCAST: return add_node(graph, (Node){opcode, LANES_FLOAT, 32, .inputs = {inputs[0]}});
    default: return give_up(graph);
    }
}

static Node *lift_on_masks(Graph *graph, const Instruction *instruction, Node *const *inputs) {
    Opcode opcode = instruction->opcode;
    if (opcode >= OP_AND && opcode <= OP_XOR) return binary_node(graph, opcode, inputs[0], inputs[1]);
    if (opcode != OP_ZEXT && opcode != OP_SEXT) return give_up(graph);
    return select_node(graph, inputs[0], number_node(graph, opcode == OP_ZEXT ? 1 : -1), number_node(graph, 0),
                       instruction->type, 0);
}

static Node *lift_on_floats(Graph *graph, const Instruction *instruction, Node *const *inputs) {
    Opcode opcode = instruction->opcode;
    Node node = {opcode, LANES_FLOAT, 32, instruction->detail, instruction->flags, {inputs[0], inputs[1], inputs[2]}};
    if (opcode == OP_FNEG || opcode == OP_FABS || opcode == OP_COPYSIGN) return add_node(graph, node);
    if (opcode == OP_FPTOUI || opcode == OP_FPTOSI || opcode == OP_BITCAST)
        return type_width(instruction->type) - 8 > 24 ? give_up(graph) : typed_node(graph, opcode, 32, inputs);
    if (opcode < OP_FADD || opcode > OP_ROUNDEVEN || !has_float_freedoms(instruction)) return give_up(graph);
    if ((opcode == OP_MINNUM || opcode == OP_MAXNUM) && instruction->flags & FLAG_NO_NANS)
        return extreme_node(graph, opcode == OP_MINNUM ? OP_MINIMUM : OP_MAXIMUM, inputs[0], inputs[1]);
    if (opcode == OP_FCMP) node.kind = LANES_MASK;
    if (opcode != OP_FMULADD) return add_node(graph, node);
    Node *product = add_node(graph, (Node){OP_FMUL, LANES_FLOAT, 32, 0, node.flags, {inputs[0], inputs[1]}});
    return add_node(graph, (Node){OP_FADD, LANES_FLOAT, 32, 0, node.flags, {inputs[2], product}});
}

// A field of a word that came in as bytes is read from those.
static Node *as_byte(Graph *graph, Node *node) {
    Fit fit = joint_fit(node, node);
    bool is_field = is_extension_node(node) || node->opcode == OP_AND || node->opcode == OP_ASHR;
    return is_field && fit.width == 8 ? extended_node(graph, byte_node(graph, node, 0), fit) : node;
}

Node *lift_instruction(Graph *graph, const Instruction *instruction, Type source, Node *const *inputs) {
    if (graph->has_failed || (!is_lane_type(instruction->type) && !SAME(instruction->type, TYPE_I1)))
        return give_up(graph);
    if (instruction->opcode == OP_SELECT)
        return select_node(graph, inputs[0], inputs[1], inputs[2], instruction->type, instruction->flags);
    if (type_is_float(source)) return lift_on_floats(graph, instruction, inputs);
    if (SAME(source, TYPE_I1)) return lift_on_masks(graph, instruction, inputs);
    Node *node = lift_on_integers(graph, instruction, type_width(source), inputs);
    return graph->has_split_words && node->kind == LANES_INTEGER ? as_byte(graph, node) : node;
}

// Makes the nodes of a lane graph, each once, and works out their ranges.
#include "opt/vector/graph.h"

enum { MOST_NODES = 1500 };

bool is_lane_type(Type type) {
    if (SAME(type, TYPE_FLOAT)) return true;
    return type_is_integer(type) && is_power_of_two(type_width(type)) && type_width(type) >= 8 &&
           type_width(type) <= 64;
}

// The bits that a number takes, apart from its sign.
static unsigned magnitude_bits(int64_t low, int64_t high) {
    return bit_length((uint64_t)(low ^ low >> 63) | (uint64_t)(high ^ high >> 63));
}

Fit joint_fit(const Node *a, const Node *b) {
    int64_t low = MIN(a->low, b->low);
    unsigned width = lane_width_for(magnitude_bits(low, MAX(a->high, b->high)) + (low < 0));
    return (Fit){(uint8_t)width, low < 0 || width == 64};
}

static Range range_of_node(const Node *node) {
    return range_between((uint64_t)node->low, (uint64_t)node->high, 64);
}

static Range range_of_fit(Fit fit) {
    return range_between((uint64_t)lowest_of(fit), (uint64_t)highest_of(fit), 64);
}

static Range range_of_logic(Opcode opcode, const Node *left, const Node *right) {
    int64_t low = MIN(left->low, right->low);
    if (opcode == OP_AND && MAX(left->low, right->low) >= 0)
        return range_between(0, MIN(unsigned_maximum(range_of_node(left)), unsigned_maximum(range_of_node(right))), 64);
    uint64_t ones = low_mask(magnitude_bits(low, MAX(left->high, right->high)));
    return range_between(low < 0 ? ~ones : 0, ones, 64);
}

// Of an operation in lanes of its own `bits`.
static Range range_of_typed(const Node *node) {
    Opcode opcode = node->opcode;
    const Node *input = node->inputs[0];
    bool is_unsigned = opcode == OP_LSHR || opcode == OP_UADD_SAT || opcode == OP_USUB_SAT || opcode == OP_ZEXT ||
                       (node->opcode == NODE_SATURATE && !node->detail);
    Fit fit = {node->bits, !is_unsigned || node->bits == 64};
    if (opcode >= OP_CTLZ && opcode <= OP_CTPOP) return range_between(0, node->bits, 64);
    if ((opcode == OP_ASHR || (opcode == OP_LSHR && input->low >= 0)) && node_fits(input, fit))
        return range_between((uint64_t)MIN(input->low, 0), (uint64_t)MAX(input->high, 0), 64);
    return range_of_fit(fit);
}

static Range range_of_result(const Node *node) {
    const Node *left = node->inputs[0], *right = node->inputs[1];
    if (node->bits) return range_of_typed(node);
    switch (node->opcode) {
    case NODE_COPY: return range_of_node(left);
    case NODE_PREVIOUS: return range_union(range_of_node(left), range_of_node(right));
    case OP_SELECT: return range_union(range_of_node(right), range_of_node(node->inputs[2]));
    case NODE_DISTANCE: return range_between(0, (uint64_t)MAX(left->high - right->low, right->high - left->low), 64);
    case OP_AND ... OP_XOR: return range_of_logic(node->opcode, left, right);
    case OP_SHL:
        return range_of_operation(OP_MUL, 0, 64, range_of_node(left), single_range(UINT64_C(1) << right->number, 64));
    default: return range_of_operation(node->opcode, 0, 64, range_of_node(left), range_of_node(right));
    }
}

void find_range(Node *node) {
    if (node->kind != LANES_INTEGER || !node->inputs[0]) return;
    Range range = range_of_result(node);
    node->low = signed_minimum(range);
    node->high = signed_maximum(range);
    if (node->opcode == OP_MUL && node->inputs[0] == node->inputs[1] && node_fits(node->inputs[0], (Fit){32, true}))
        node->low = MAX(node->low, 0);
}

static bool is_same_node(const Node *a, const Node *b) {
    return a->opcode == b->opcode && a->kind == b->kind && a->bits == b->bits && a->detail == b->detail &&
           a->flags == b->flags && !memcmp(a->inputs, b->inputs, sizeof a->inputs) && a->number == b->number &&
           a->source == b->source;
}

Node *add_node(Graph *graph, Node model) {
    Arena *scratch = graph->function->scratch;
    if (graph->nodes.count == MOST_NODES) return give_up(graph);
    uint64_t hash = hash_mix((uint64_t)model.number, (uint64_t)model.opcode << 16 | model.bits << 8 | model.detail);
    if (model.inputs[0]) model.is_invariant = model.opcode != NODE_PREVIOUS;
    FOR_EACH_INPUT(input, &model) {
        hash = hash_mix(hash, input->serial);
        model.partials |= input->partials;
        model.is_invariant &= input->is_invariant;
    }
    find_range(&model);
    if (model.kind == LANES_INTEGER && model.inputs[0] && model.low == model.high) return number_node(graph, model.low);
    uint32_t *slot = model.source ? &(uint32_t){0} : integer_map_slot(scratch, &graph->by_hash, hash | 1);
    if (*slot && is_same_node(graph->nodes.items[*slot - 1], &model)) return graph->nodes.items[*slot - 1];
    *slot = model.serial = graph->nodes.count + 1;
    vector_push(scratch, &graph->nodes, arena_copy(scratch, &model, sizeof model));
    return vector_last(&graph->nodes);
}

Node *give_up(Graph *graph) {
    graph->has_failed = true;
    return arena_copy(graph->function->scratch, &(Node){NODE_NUMBER}, sizeof(Node));
}

Node *number_node(Graph *graph, int64_t number) {
    return add_node(graph, (Node){NODE_NUMBER, .number = number, .low = number, .high = number, .is_invariant = true});
}

Node typed_leaf(unsigned opcode, Type type, void *source) {
    Fit fit = {(uint8_t)type_width(type), true};
    LaneKind kind = type_is_float(type) ? LANES_FLOAT : fit.width == 1 ? LANES_MASK : LANES_INTEGER;
    return (Node){(uint8_t)opcode, kind, fit.width, .source = source, .low = lowest_of(fit), .high = highest_of(fit)};
}

Node *scalars_node(Graph *graph, const Value *values, unsigned count, bool is_invariant) {
    Function *function = graph->function;
    Type type = type_of(function, values[0]);
    if (!is_lane_type(type) && !SAME(type, TYPE_I1)) return give_up(graph);
    Node node = typed_leaf(NODE_NUMBER, type, NULL);
    node.is_invariant = true;
    if (count == 1 && (is_integer_constant(function, *values) || opcode_of(function, *values) == OP_FLOAT_CONSTANT)) {
        node.number = constant_signed(function, *values);
        return node.kind == LANES_INTEGER ? number_node(graph, node.number) : add_node(graph, node);
    }
    node = typed_leaf(NODE_SCALARS, type, arena_copy(function->scratch, values, count * sizeof *values));
    node.number = count;
    node.is_invariant = is_invariant;
    for (unsigned lane = 0; lane < count && node.kind == LANES_INTEGER; lane++) {
        Facts facts = cached_facts(function, graph->facts, values[lane]);
        node.low = lane ? MIN(node.low, facts.signed_lowest) : facts.signed_lowest;
        node.high = lane ? MAX(node.high, facts.signed_highest) : facts.signed_highest;
    }
    return add_node(graph, node);
}

// None if the number changes something.
static Node *folded_with_number(Graph *graph, Opcode opcode, Node *left, int64_t number) {
    if (number == (opcode == OP_MUL ? 1 : opcode == OP_AND ? -1 : 0)) return left;
    if (opcode == OP_OR && number == -1) return number_node(graph, -1);
    if (opcode != OP_AND || number <= 0 || !is_power_of_two((uint64_t)number + 1)) return NULL;
    unsigned bits = bit_length((uint64_t)number);
    if (bits == lane_width_for(bits)) return extended_node(graph, left, (Fit){(uint8_t)bits, false});
    return left->low >= 0 && left->high <= number ? left : NULL;
}

// A widening multiplication wants factors of one signedness, so a negative one turns a sum into a difference.
static bool is_negated_product(const Node *node) {
    return node->opcode == OP_MUL && node->inputs[0]->low >= 0 && node->inputs[1]->opcode == NODE_NUMBER &&
           node->inputs[1]->number < 0 && node->inputs[1]->number > INT32_MIN;
}

Node *binary_node(Graph *graph, Opcode opcode, Node *left, Node *right) {
    if (left->kind != LANES_INTEGER) return add_node(graph, (Node){opcode, left->kind, .inputs = {left, right}});
    if (opcode_has(opcode, TRAIT_COMMUTATIVE) && (left->opcode == NODE_NUMBER || is_negated_product(left)))
        SWAP(left, right);
    Node *folded = right->opcode == NODE_NUMBER ? folded_with_number(graph, opcode, left, right->number) : NULL;
    if (folded) return folded;
    if (opcode == OP_ADD && is_negated_product(right))
        return binary_node(graph, OP_SUB, left,
                           node_with_number(graph, OP_MUL, right->inputs[0], -right->inputs[1]->number));
    if (opcode == OP_MUL && left == right && left->opcode == OP_SUB && joint_fit(left, left).width <= 32)
        left = right = absolute_node(graph, left);
    return add_node(graph, (Node){opcode, .inputs = {left, right}});
}

Node *without_extensions(Node *node, unsigned bits) {
    while (is_extension_node(node) && node->bits >= bits) node = node->inputs[0];
    return node;
}

Node *extended_node(Graph *graph, Node *node, Fit from) {
    if (from.width == 64 || node_fits(node, from)) return node;
    node = without_extensions(node, from.width);
    if (node_fits(node, from)) return node;
    uint64_t bits = (uint64_t)node->number & low_mask(from.width);
    if (node->opcode == NODE_NUMBER)
        return number_node(graph, from.is_signed ? sign_extend(bits, from.width) : (int64_t)bits);
    return add_node(graph, (Node){from.is_signed ? OP_SEXT : OP_ZEXT, .bits = from.width, .inputs = {node}});
}

// Chooses the lanes of each node. It needs only the low bits that its users demand, and only as many as its range
// takes, since extending gives the rest. It stays wider where its sources and its users all are. Each step is one
// sweep.
#include "opt/vector/graph.h"

static bool is_right_shift(const Node *node) {
    return node->opcode == OP_ASHR && !node->bits;
}

static bool is_ordering(const Node *node) {
    return !node->bits && (node->opcode == OP_ICMP || node->opcode == OP_SMIN || node->opcode == OP_SMAX ||
                           node->opcode == NODE_DISTANCE);
}

// The low bits of each input that decide the low `bits` of the node.
static unsigned demanded_of_inputs(const Node *node, unsigned bits) {
    const Node *right = node->inputs[1];
    if (is_extension_node(node)) return MIN(bits, node->bits);
    if (is_ordering(node) || node->opcode == NODE_SATURATE || node->kind != LANES_INTEGER)
        return node->bits ? (node->opcode == NODE_SATURATE ? 64 : node->bits) : 64;
    if (node->bits) return node->bits;
    if (is_right_shift(node)) return (unsigned)MIN(bits + right->number, 64);
    if (node->opcode == OP_SHL) return (unsigned)MAX(bits - right->number, 1);
    if (node->opcode == OP_AND && right->opcode == NODE_NUMBER) return MIN(bits, bit_length((uint64_t)right->number));
    return bits;
}

static void demand(Node *node, unsigned bits, unsigned width) {
    node->demanded = (uint8_t)MAX(node->demanded, bits);
    node->wanted = (uint8_t)MIN(node->wanted, width);
}

static void list_needed(Graph *graph, Node *node) {
    if (node->uses++) return;
    FOR_EACH_INPUT(input, node) list_needed(graph, input);
    vector_push(graph->function->scratch, &graph->order, node);
}

static unsigned total_bits(const Total *total) {
    return lane_width_for(type_width(total->type));
}

static void demand_roots(Graph *graph) {
    FOR_EACH(node, &graph->order) {
        (*node)->demanded = 0;
        (*node)->wanted = 64;
    }
    FOR_EACH(root, &graph->roots) demand(root->node, root->width, root->width);
    FOR_EACH(total, &graph->totals) demand((*total)->term, total_bits(*total), (*total)->held.width);
}

// The optimizer makes a signed shift unsigned if the bits shifted in are not looked at. That hides how narrow the
// number is, so such an extension goes.
static void drop_idle_extensions(Graph *graph) {
    demand_roots(graph);
    for (uint32_t index = graph->order.count; index--;) {
        Node *node = graph->order.items[index];
        FOR_EACH_INPUT(input, node) demand(input, demanded_of_inputs(node, node->demanded), 64);
        if (!is_extension_node(node) || node->demanded > node->bits ||
            joint_fit(node->inputs[0], node->inputs[0]).width >= node->bits)
            continue;
        node->opcode = NODE_COPY;
        node->bits = 0;
    }
}

static void measure(Node *node) {
    find_range(node);
    node->natural = node->opcode == NODE_INPUT ? node->bits : 64;
    FOR_EACH_INPUT(input, node) node->natural = MIN(node->natural, input->natural);
    if (node->opcode == NODE_SATURATE) node->natural = MIN(node->natural, node->bits);
}

// The lanes for `bits` of numbers that need `fit` to be whole.
static Fit narrowest(const Node *node, Fit fit, unsigned bits) {
    unsigned width = MIN(lane_width_for(bits), fit.width);
    if (!node->is_invariant && node->natural < 64) width = MAX(width, MIN(node->natural, node->wanted));
    return (Fit){(uint8_t)width, fit.is_signed};
}

static Fit choose_lanes(const Node *node) {
    const Node *left = node->inputs[0], *right = node->inputs[1];
    if (is_ordering(node)) return narrowest(node, joint_fit(left, right), 64);
    if (node->kind == LANES_MASK) return (Fit){node->opcode == OP_ICMP || node->opcode == OP_FCMP ? node->bits : 0};
    if (node->kind == LANES_FLOAT) return (Fit){32};
    if (is_right_shift(node)) return narrowest(node, joint_fit(left, left), demanded_of_inputs(node, node->demanded));
    if (node->bits && node->opcode != NODE_SCALARS && node->opcode != NODE_INDUCTION && !is_extension_node(node))
        return (Fit){node->bits, node->low < 0};
    Fit fit = narrowest(node, joint_fit(node, node), node->demanded);
    if (node->opcode == OP_SHL) fit.width = (uint8_t)MAX(fit.width, lane_width_for((unsigned)right->number + 1));
    return fit;
}

Fit unsaturated_fit(const Node *saturation) {
    Fit fit = joint_fit(saturation->inputs[0], saturation->inputs[0]);
    return fit.width > saturation->bits ? fit : (Fit){(uint8_t)(2 * saturation->bits), true};
}

unsigned input_width(const Node *user, const Node *input) {
    if (input->kind == LANES_MASK) return user->held.width;
    return user->opcode == NODE_SATURATE ? unsaturated_fit(user).width : user->held.width;
}

// Joins other than sums and products commute with extension, so their accumulator is as narrow as the term.
static void choose_accumulator(Total *total) {
    Fit fit = joint_fit(total->term, total->term);
    bool is_exact = total->join == OP_ADD || total->join == OP_MUL || type_is_float(total->type);
    total->held = is_exact || fit.width > total_bits(total) ? (Fit){(uint8_t)total_bits(total), true} : fit;
}

void choose_widths(Graph *graph) {
    FOR_EACH(root, &graph->roots) list_needed(graph, root->node);
    FOR_EACH(total, &graph->totals) {
        list_needed(graph, (*total)->term);
        choose_accumulator(*total);
    }
    drop_idle_extensions(graph);
    FOR_EACH(node, &graph->order) measure(*node);
    demand_roots(graph);
    for (uint32_t index = graph->order.count; index--;) {
        Node *node = graph->order.items[index];
        node->held = choose_lanes(node);
        unsigned bits = is_right_shift(node) ? node->demanded : MIN(node->demanded, node->held.width);
        FOR_EACH_INPUT(input, node) demand(input, demanded_of_inputs(node, bits), MAX(input_width(node, input), 8U));
    }
    FOR_EACH(item, &graph->order) {
        Node *node = *item;
        if (node->kind == LANES_MASK && !node->held.width)
            node->held.width = node->inputs[0] ? node->inputs[0]->held.width : 8;
    }
}

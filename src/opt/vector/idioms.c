// Patterns that C writes with choices and wide arithmetic, and that a vector unit does in one narrow operation: minima
// and maxima, clamps, saturating sums, distances, and the bytes of a word.
#include "ir/floats.h"
#include "opt/vector/graph.h"

enum { DEEPEST_BYTE = 12 };

static bool is_minimum(unsigned opcode) {
    return opcode == OP_SMIN || opcode == OP_MINIMUM;
}

static Opcode opposite_extreme(Opcode opcode) {
    return opcode == OP_SMIN ? OP_SMAX : opcode == OP_SMAX ? OP_SMIN : opcode == OP_MINIMUM ? OP_MAXIMUM : OP_MINIMUM;
}

static Node *saturated(Graph *graph, Node *wide, Fit fit) {
    bool adds = wide->opcode == OP_ADD;
    if ((!adds && wide->opcode != OP_SUB) || !node_fits(wide->inputs[0], fit) || !node_fits(wide->inputs[1], fit))
        return add_node(graph, (Node){NODE_SATURATE, .bits = fit.width, fit.is_signed, .inputs = {wide}});
    Opcode opcode = fit.is_signed ? (adds ? OP_SADD_SAT : OP_SSUB_SAT) : (adds ? OP_UADD_SAT : OP_USUB_SAT);
    return add_node(graph, (Node){opcode, .bits = fit.width, .inputs = {wide->inputs[0], wide->inputs[1]}});
}

// `clamp` is a minimum or maximum with a number. Null unless it cuts its input down to just what narrower lanes hold.
static Node *as_saturation(Graph *graph, const Node *clamp) {
    Node *wide = clamp->inputs[0];
    if (wide->opcode == opposite_extreme(clamp->opcode) && wide->inputs[1]->opcode == NODE_NUMBER)
        wide = wide->inputs[0];
    for (Fit fit = {8}; fit.width < joint_fit(wide, wide).width;
         fit = (Fit){fit.width << fit.is_signed, !fit.is_signed})
        if (clamp->low == MAX(wide->low, lowest_of(fit)) && clamp->high == MIN(wide->high, highest_of(fit)))
            return saturated(graph, wide, fit);
    return NULL;
}

Node *extreme_node(Graph *graph, Opcode opcode, Node *left, Node *right) {
    if (left->opcode == NODE_NUMBER) SWAP(left, right);
    if (left->kind == LANES_FLOAT) return add_node(graph, (Node){opcode, LANES_FLOAT, 32, .inputs = {left, right}});
    if (left->high <= right->low || right->high <= left->low)
        return (left->high <= right->low) == is_minimum(opcode) ? left : right;
    Node *extreme = add_node(graph, (Node){opcode, .inputs = {left, right}});
    Node *saturation = extreme->opcode == opcode && right->opcode == NODE_NUMBER ? as_saturation(graph, extreme) : NULL;
    return saturation ? saturation : extreme;
}

static Node *distance_node(Graph *graph, Node *one, Node *other) {
    if (one->opcode == NODE_NUMBER) SWAP(one, other);
    return add_node(graph, (Node){NODE_DISTANCE, .inputs = {one, other}});
}

// The node fits 32 bits.
Node *absolute_node(Graph *graph, Node *node) {
    if (node->low >= 0) return node;
    if (node->opcode == OP_SUB && joint_fit(node->inputs[0], node->inputs[1]).width <= joint_fit(node, node).width)
        return distance_node(graph, node->inputs[0], node->inputs[1]);
    return distance_node(graph, node, number_node(graph, 0));
}

// A select whose condition, if true, says that `less` is at most `greater`, and otherwise the reverse.
typedef struct {
    Graph *graph;
    unsigned bits;
    Node *less, *greater, *chosen, *other;
} Choice;

static bool agree(const Choice *choice, Node *a, Node *b) {
    if (a->opcode == NODE_NUMBER && b->opcode == NODE_NUMBER)
        return !((a->number ^ b->number) & low_mask(choice->bits));
    return without_extensions(a, choice->bits) == without_extensions(b, choice->bits);
}

static bool have_same_inputs(const Node *a, const Node *b) {
    return a->inputs[0] == b->inputs[a->inputs[0] != b->inputs[0]] &&
           a->inputs[1] == b->inputs[a->inputs[0] == b->inputs[0]];
}

static bool is_at_most(const Node *a, const Node *b) {
    if (is_minimum(a->opcode) && b->opcode == opposite_extreme(a->opcode) && have_same_inputs(a, b)) return true;
    if (a->kind == LANES_INTEGER) return a->high <= b->low;
    return a->opcode == NODE_NUMBER && b->opcode == NODE_NUMBER &&
           float_number(TYPE_FLOAT, (uint64_t)a->number) <= float_number(TYPE_FLOAT, (uint64_t)b->number);
}

// The choice gives `bound` where `value` is beyond it, and otherwise `rest`. Null unless that is the extreme `opcode`:
// `rest` must be the value itself, or the value limited from the other side.
static Node *as_limit(const Choice *choice, Opcode opcode, Node *value, Node *bound, Node *rest) {
    if (agree(choice, rest, value)) return extreme_node(choice->graph, opcode, value, bound);
    rest = without_extensions(rest, choice->bits);
    if (rest->opcode != opposite_extreme(opcode) || (rest->bits && rest->kind == LANES_INTEGER) ||
        (rest->inputs[0] != value && rest->inputs[1] != value))
        return NULL;
    const Node *far = rest->inputs[rest->inputs[0] == value];
    bool is_ordered = is_minimum(opcode) ? is_at_most(far, bound) : is_at_most(bound, far);
    return is_ordered ? extreme_node(choice->graph, opcode, rest, bound) : NULL;
}

static Node *as_extreme(const Choice *choice) {
    Opcode minimum = choice->less->kind == LANES_FLOAT ? OP_MINIMUM : OP_SMIN;
    Node *sides[] = {choice->less, choice->greater}, *arms[] = {choice->chosen, choice->other};
    for (unsigned index = 0; index < 4; index++) {
        unsigned side = index % 2, arm = index / 2;
        if (!agree(choice, sides[side], arms[arm])) continue;
        Opcode opcode = side == arm ? minimum : opposite_extreme(minimum);
        Node *limit = as_limit(choice, opcode, sides[!side], sides[side], arms[!arm]);
        if (limit) return limit;
    }
    return NULL;
}

static bool is_difference(const Choice *choice, Node *node, Node *left, Node *right) {
    if (is_number_node(right, 0)) return agree(choice, node, left);
    node = without_extensions(node, choice->bits);
    return node->opcode == OP_SUB && agree(choice, node->inputs[0], left) && agree(choice, node->inputs[1], right);
}

static Node *as_distance(const Choice *choice) {
    if (joint_fit(choice->less, choice->greater).width > 32 ||
        !is_difference(choice, choice->chosen, choice->greater, choice->less) ||
        !is_difference(choice, choice->other, choice->less, choice->greater))
        return NULL;
    Node *compared = is_number_node(choice->less, 0) ? choice->greater : choice->less;
    return is_number_node(choice->less, 0) || is_number_node(choice->greater, 0)
               ? absolute_node(choice->graph, compared)
               : distance_node(choice->graph, choice->less, choice->greater);
}

static Node *as_integer_idiom(Choice choice, bool is_strict) {
    for (unsigned attempt = 0; attempt < 2; attempt++) {
        Node *idiom = as_extreme(&choice);
        if (idiom || (idiom = as_distance(&choice))) return idiom;
        // x < 5 is also x <= 4.
        Node **bound = choice.greater->opcode == NODE_NUMBER ? &choice.greater : &choice.less;
        if ((*bound)->opcode != NODE_NUMBER || joint_fit(*bound, *bound).width > 32) break;
        *bound = number_node(choice.graph, (*bound)->number + ((bound == &choice.less) == is_strict ? 1 : -1));
    }
    return NULL;
}

static Node *as_idiom(Graph *graph, const Node *test, Node *chosen, Node *other, Type type, unsigned flags) {
    unsigned order = test->detail & (OUTCOME_GREATER | OUTCOME_LESS);
    if ((test->opcode != OP_ICMP && test->opcode != OP_FCMP) || !is_power_of_two(order) ||
        test->inputs[0]->kind != chosen->kind)
        return NULL;
    bool is_less = order == OUTCOME_LESS;
    Choice choice = {graph, type_width(type), test->inputs[!is_less], test->inputs[is_less], chosen, other};
    if (test->opcode == OP_ICMP) return test->bits ? NULL : as_integer_idiom(choice, !(test->detail & OUTCOME_EQUAL));
    bool ignores_zeros =
        flags & FLAG_NO_SIGNED_ZEROS || (test->inputs[1]->opcode == NODE_NUMBER && test->inputs[1]->number & INT32_MAX);
    return test->flags & FLAG_NO_NANS && ignores_zeros ? as_extreme(&choice) : NULL;
}

Node *select_node(Graph *graph, Node *condition, Node *chosen, Node *other, Type type, unsigned flags) {
    if (chosen == other || graph->has_failed) return chosen;
    if (condition->opcode == OP_XOR && is_number_node(condition->inputs[1], -1))
        return select_node(graph, condition->inputs[0], other, chosen, type, flags);
    Node *idiom = as_idiom(graph, condition, chosen, other, type, flags);
    return idiom ? idiom : add_node(graph, (Node){OP_SELECT, chosen->kind, .inputs = {condition, chosen, other}});
}

static Node *find_byte(Graph *graph, Node *node, unsigned byte, unsigned depth) {
    Node *left = node->inputs[0], *right = node->inputs[1];
    if (node->opcode == NODE_NUMBER) return number_node(graph, (int8_t)(node->number >> 8 * byte));
    if (node->low >= 0 && !(node->high >> 8 * byte)) return number_node(graph, 0);
    switch (depth && !graph->has_failed ? node->opcode : NODE_INPUT) {
    case OP_ZEXT:
    case OP_SEXT:
        if (8 * byte < node->bits) return find_byte(graph, left, byte, depth - 1);
        break;
    case OP_AND ... OP_XOR:
        return binary_node(graph, node->opcode, find_byte(graph, left, byte, depth - 1),
                           find_byte(graph, right, byte, depth - 1));
    case OP_SELECT:
        return select_node(graph, left, find_byte(graph, right, byte, depth - 1),
                           find_byte(graph, node->inputs[2], byte, depth - 1), TYPE_I8, 0);
    case OP_SHL:
    case OP_ASHR: {
        int64_t from = byte + (node->opcode == OP_SHL ? -right->number : right->number) / 8;
        if (node->bits || right->number % 8 || from > 7) break;
        return from < 0 ? number_node(graph, 0) : find_byte(graph, left, (unsigned)from, depth - 1);
    }
    default: break;
    }
    return node_with_number(graph, OP_ASHR, node, 8 * byte);
}

Node *byte_node(Graph *graph, Node *node, unsigned byte) {
    return find_byte(graph, node, byte, DEEPEST_BYTE);
}

// Recognizes a loop's reductions. The next value of one is the phi joined with some terms, perhaps under conditions.
// With the join's identity in the phi's place, the same nodes give what one pass contributes.
#include "opt/vector/loop_plan.h"

typedef struct {
    Graph *graph;
    Node *partial;
    Type type;
    Opcode join;
    Node **contributions; // by serial; null until found
} Reduction;

static bool is_extreme(Opcode join) {
    return join >= OP_SMIN && join <= OP_UMAX;
}

// OP_ERASED if the node joins nothing.
static Opcode join_of(const Reduction *reduction, const Node *node) {
    switch (node->opcode) {
    case OP_SUB: return OP_ADD;
    case OP_ADD:
    case OP_MUL:
    case OP_AND ... OP_XOR:
    case OP_MINIMUM:
    case OP_MAXIMUM: return node->opcode;
    case OP_FADD ... OP_FMUL:
        return !(node->flags & FLAG_REASSOCIATE) ? OP_ERASED : node->opcode == OP_FMUL ? OP_FMUL : OP_FADD;
    case OP_SMIN:
    case OP_SMAX:
        for (unsigned is_signed = 2; is_signed--;) {
            Fit fit = {(uint8_t)type_width(reduction->type), is_signed};
            if (node_fits(node->inputs[0], fit) && node_fits(node->inputs[1], fit) && (is_signed || fit.width < 64))
                return is_signed ? node->opcode : node->opcode == OP_SMIN ? OP_UMIN : OP_UMAX;
        }
        return OP_ERASED;
    default: return OP_ERASED;
    }
}

// The last join on one path from the phi.
static Opcode find_join(const Reduction *reduction, const Node *node) {
    while (node->opcode == OP_SELECT || is_extension_node(node)) {
        bool is_select = node->opcode == OP_SELECT;
        node = node->inputs[is_select + (is_select && node->inputs[1] == reduction->partial)];
    }
    return join_of(reduction, node);
}

static Node *contribution_of(Reduction *reduction, Node *node);

static Node *contribution_of_join(Reduction *reduction, Node *node) {
    Graph *graph = reduction->graph;
    unsigned side = node->inputs[1]->partials != 0;
    bool subtracts = node->opcode == OP_SUB || node->opcode == OP_FSUB;
    if (node->inputs[!side]->partials || (side && subtracts)) return give_up(graph);
    Node *earlier = contribution_of(reduction, node->inputs[side]), *term = node->inputs[!side];
    if (!subtracts && earlier == identity_node(graph, reduction->join, reduction->type)) return term;
    if (is_extreme(reduction->join)) return extreme_node(graph, node->opcode, earlier, term);
    if (node->kind != LANES_FLOAT) return binary_node(graph, node->opcode, earlier, term);
    return add_node(graph, (Node){node->opcode, LANES_FLOAT, 32, .flags = node->flags, {earlier, term}});
}

static Node *find_contribution(Reduction *reduction, Node *node) {
    Graph *graph = reduction->graph;
    Node *bare = without_extensions(node, type_width(reduction->type));
    if (bare == reduction->partial) return identity_node(graph, reduction->join, reduction->type);
    if (!is_extreme(reduction->join)) node = bare;
    if (node->partials != reduction->partial->partials || graph->has_failed) return give_up(graph);
    if (node->opcode != OP_SELECT)
        return join_of(reduction, node) == reduction->join ? contribution_of_join(reduction, node) : give_up(graph);
    Node *chosen = contribution_of(reduction, node->inputs[1]);
    Node *otherwise = contribution_of(reduction, node->inputs[2]);
    Node *choice = select_node(graph, node->inputs[0], chosen, otherwise, reduction->type, 0);
    if (!is_extreme(reduction->join)) return choice;
    // A select keeps only the type's bits right, and an extreme compares whole numbers.
    return extended_node(graph, choice, (Fit){(uint8_t)type_width(reduction->type), reduction->join <= OP_SMAX});
}

static Node *contribution_of(Reduction *reduction, Node *node) {
    Node **found = &reduction->contributions[node->serial];
    if (!*found) *found = find_contribution(reduction, node);
    return *found;
}

static Node *counter_node(LoopPlan *plan) {
    Function *function = plan->shape->function;
    Type word = integer_type(function->target->word_bits);
    if (!plan->counter.node) {
        Node node = typed_leaf(NODE_INDUCTION, word, &plan->counter);
        node.low = 1;
        node.high = (int64_t)low_mask(MIN(type_width(word), 63U));
        Value one = integer_constant(function, word, 1);
        plan->counter = (HeaderPhi){.node = add_node(&plan->graph, node), .start = one, .step = one};
    }
    return plan->counter.node;
}

static bool recognize_choice(LoopPlan *plan, HeaderPhi *phi, const Node *next) {
    Graph *graph = &plan->graph;
    if (next->opcode != OP_SELECT || (next->inputs[1] != phi->node && next->inputs[2] != phi->node)) return false;
    unsigned arm = next->inputs[1] == phi->node ? 2 : 1;
    phi->chosen = next->inputs[arm];
    bool is_induction = phi->chosen->opcode == NODE_INDUCTION && phi->chosen->bits >= phi->node->bits;
    if (!is_induction && phi->chosen->opcode != NODE_NUMBER && phi->chosen->opcode != NODE_SCALARS) return false;
    Node *arms[] = {NULL, number_node(graph, 0), number_node(graph, 0)};
    arms[arm] = is_induction ? counter_node(plan) : number_node(graph, 1);
    Type word = integer_type(graph->function->target->word_bits);
    phi->role = ROLE_CHOICE;
    phi->total = (Total){OP_UMAX, word, select_node(graph, next->inputs[0], arms[1], arms[2], word, 0)};
    return true;
}

static bool recognize_total(Graph *graph, HeaderPhi *phi, Node *next) {
    Reduction reduction = {graph, phi->node, type_of(graph->function, phi->value)};
    reduction.join = find_join(&reduction, next);
    if (!reduction.join) return false;
    reduction.contributions = NEW_ARRAY(graph->function->scratch, Node *, graph->nodes.count + 1);
    Node *term = contribution_of(&reduction, next);
    if (term->kind == LANES_MASK)
        term = select_node(graph, term, number_node(graph, -1), number_node(graph, 0), TYPE_I8, 0);
    phi->total = (Total){reduction.join, reduction.type, term};
    return true;
}

bool recognize_reduction(LoopPlan *plan, HeaderPhi *phi, Node *next) {
    Graph *graph = &plan->graph;
    if (graph->has_failed || (!recognize_choice(plan, phi, next) && !recognize_total(graph, phi, next))) return false;
    vector_push(graph->function->scratch, &graph->totals, &phi->total);
    return true;
}

// Makes the lane graph of a loop's body. The header's phis must be inductions, reductions or copies of the last pass's
// value. Branches within the loop become selects, so what they guard must be safe to run in every pass.
#include "analysis/address.h"
#include "ir/effects.h"
#include "opt/vector/loop_plan.h"

static Node *lift(LoopPlan *plan, Value value);

// Whether every pass accesses the same bytes anyway.
static bool is_accessed_anyway(LoopPlan *plan, Value load) {
    Function *function = plan->shape->function;
    Evolution *evolution = plan->shape->evolution;
    const Expression *address = evolution_of(evolution, operand(function, load, 0));
    FOR_EACH(other, &plan->values) {
        Opcode opcode = opcode_of(function, other->value);
        if ((opcode == OP_LOAD || opcode == OP_STORE) &&
            runs_once_a_pass(plan->shape, block_of(function, other->value)) &&
            SAME(accessed_type(function, other->value), type_of(function, load)) &&
            evolution_of(evolution, operand(function, other->value, 0)) == address)
            return true;
    }
    return false;
}

static bool can_run_in_every_pass(LoopPlan *plan, Value value) {
    Function *function = plan->shape->function;
    Opcode opcode = opcode_of(function, value);
    if (opcode == OP_LOAD || opcode == OP_STORE)
        return runs_once_a_pass(plan->shape, block_of(function, value)) ||
               (opcode == OP_LOAD && (is_speculatable_load(function, value) || is_accessed_anyway(plan, value)));
    return opcode == OP_PHI || opcode == OP_JUMP || opcode == OP_BRANCH || opcode == OP_ASSUME ||
           is_speculatable(function, value);
}

bool list_values(LoopPlan *plan) {
    Function *function = plan->shape->function;
    FOR_EACH(block, &plan->shape->loop->blocks) {
        FOR_EACH_INSTRUCTION(value, function, *block) {
            vector_push(function->scratch, &plan->values, (LoopValue){value});
            *integer_map_slot(function->scratch, &plan->positions, value.index) = plan->values.count;
        }
    }
    FOR_EACH(value, &plan->values)
        if (!can_run_in_every_pass(plan, value->value)) return false;
    FOR_EACH_PHI(phi, function, plan->shape->loop->header)
        vector_push(function->scratch, &plan->phis,
                    (HeaderPhi){phi, .start = phi_input(function, phi, plan->shape->preheader)});
    return plan->phis.count <= MOST_PHIS;
}

// Between floats and their bits.
static Node *as_kind_of(Graph *graph, Node *node, Type type) {
    LaneKind kind = type_is_float(type) ? LANES_FLOAT : LANES_INTEGER;
    return node->kind == kind ? node : add_node(graph, (Node){OP_BITCAST, kind, 32, .inputs = {node}});
}

// The elements of its group that an access covers.
static Node **elements_of(const Access *access, unsigned *count) {
    unsigned size = type_width(access->group->element) / 8;
    *count = access->size / size;
    return access->group->nodes + (access->offset - access->group->offset) / size;
}

static Node *lift_load(LoopPlan *plan, const Access *access) {
    Graph *graph = &plan->graph;
    unsigned count, width = type_width(access->group->element);
    Node **elements = elements_of(access, &count), *whole = NULL;
    for (unsigned index = 0; index < count; index++) {
        Node input = typed_leaf(NODE_INPUT, access->group->element, access->group);
        input.number = input.is_invariant = !access->step;
        if (!elements[index]) elements[index] = add_node(graph, input);
        Node *piece =
            index + 1 < count ? extended_node(graph, elements[index], (Fit){(uint8_t)width}) : elements[index];
        whole = index ? binary_node(graph, OP_OR, whole, node_with_number(graph, OP_SHL, piece, index * width)) : piece;
    }
    graph->has_split_words |= count > 1 && width == 8;
    return as_kind_of(graph, whole, type_of(graph->function, access->value));
}

static void lift_store(LoopPlan *plan, const Access *access) {
    Graph *graph = &plan->graph;
    unsigned count, width = type_width(access->group->element);
    Node **elements = elements_of(access, &count);
    Node *whole = as_kind_of(graph, lift(plan, operand(graph->function, access->value, 1)), access->group->element);
    for (unsigned index = 0; index < count; index++) {
        elements[index] = width == 8 && (count > 1 || graph->has_split_words) ? byte_node(graph, whole, index)
                          : index ? node_with_number(graph, OP_ASHR, whole, index * width)
                                  : whole;
        vector_push(graph->function->scratch, &graph->roots, (Root){elements[index], width});
    }
}

// What the phi gives if control passes through `block`, as a tree of selects that follows the branches; null if it
// does not get there. `found` is by the position of a block in the loop.
static Node *blend_from(LoopPlan *plan, Value phi, Block block, Node **found) {
    const LoopShape *shape = plan->shape;
    const Function *function = shape->function;
    Block goal = block_of(function, phi);
    uint32_t position = shape->loops->positions[block.index];
    if (position > shape->loops->positions[goal.index]) return NULL;
    Node **result = &found[position - shape->loop->start], *arms[2] = {0};
    if (*result) return *result == found[MOST_LOOP_BLOCKS] ? NULL : *result;
    for (uint32_t side = 0; side < successor_count(function, block); side++) {
        Block next = successor(function, block, side);
        arms[side] =
            SAME(next, goal) ? lift(plan, phi_input(function, phi, block)) : blend_from(plan, phi, next, found);
    }
    if (arms[0] && arms[1])
        arms[0] = select_node(&plan->graph, lift(plan, operand(function, terminator_of(function, block), 0)), arms[0],
                              arms[1], type_of(function, phi), instruction_of(function, phi)->flags);
    Node *blend = arms[0] ? arms[0] : arms[1];
    *result = blend ? blend : found[MOST_LOOP_BLOCKS];
    return blend;
}

static Node *lift_blend(LoopPlan *plan, Value phi) {
    Function *function = plan->shape->function;
    Node **found = NEW_ARRAY(function->scratch, Node *, MOST_LOOP_BLOCKS + 1);
    found[MOST_LOOP_BLOCKS] = &(Node){0}; // stands for null
    return blend_from(plan, phi, immediate_dominator(dominators_of(function), block_of(function, phi)), found);
}

static Node *lift_induction(LoopPlan *plan, HeaderPhi *phi) {
    Graph *graph = &plan->graph;
    Node node = typed_leaf(NODE_INDUCTION, type_of(graph->function, phi->value), phi);
    Facts facts = cached_facts(graph->function, graph->facts, phi->value);
    node.low = facts.signed_lowest;
    node.high = facts.signed_highest;
    return node.kind == LANES_INTEGER ? add_node(graph, node) : give_up(graph);
}

// A phi on which its own next value does not depend is a copy of that.
static Node *lift_header_phi(LoopPlan *plan, HeaderPhi *phi) {
    Graph *graph = &plan->graph;
    if (phi->role == ROLE_INDUCTION) return phi->node = lift_induction(plan, phi);
    Node partial = typed_leaf(NODE_PARTIAL, type_of(graph->function, phi->value), phi);
    partial.partials = 1U << (phi - plan->phis.items);
    phi->node = loop_value(plan, phi->value)->node = add_node(graph, partial);
    Value next_value = next_value_of(plan, phi->value);
    Node *next = loop_value(plan, next_value) ? lift(plan, next_value) : give_up(graph);
    if (next->partials) return recognize_reduction(plan, phi, next) ? phi->node : give_up(graph);
    if (next->kind == LANES_MASK) return give_up(graph);
    phi->role = ROLE_PREVIOUS;
    Node *first = scalars_node(graph, &phi->start, 1, true);
    phi->node = add_node(graph, (Node){NODE_PREVIOUS, next->kind, .inputs = {next, first}, .source = phi});
    vector_push(graph->function->scratch, &graph->roots, (Root){phi->node, partial.bits});
    return phi->node;
}

static Node *lift_value(LoopPlan *plan, const LoopValue *value) {
    const Function *function = plan->shape->function;
    const Instruction *instruction = instruction_of(function, value->value);
    if (!is_lane_type(instruction->type) && !SAME(instruction->type, TYPE_I1)) return give_up(&plan->graph);
    if (value < plan->values.items + plan->phis.count)
        return lift_header_phi(plan, &plan->phis.items[value - plan->values.items]);
    if (instruction->opcode == OP_PHI) return lift_blend(plan, value->value);
    if (instruction->opcode == OP_LOAD) return lift_load(plan, value->access);
    Node *inputs[3] = {0};
    FOR_EACH_OPERAND(input, function, value->value) inputs[input_at.index] = lift(plan, input);
    return lift_instruction(&plan->graph, instruction_of(function, value->value),
                            type_of(function, operand(function, value->value, 0)), inputs);
}

// The loop's size bounds the recursion.
static Node *lift(LoopPlan *plan, Value value) {
    Graph *graph = &plan->graph;
    LoopValue *own = loop_value(plan, value);
    if (graph->has_failed) return give_up(graph);
    if (own && !own->node) own->node = lift_value(plan, own);
    if (own) return own->node;
    uint32_t serial = integer_map_get(&plan->invariants, value.index);
    if (serial) return graph->nodes.items[serial - 1];
    Node *node = scalars_node(graph, &value, 1, true);
    *integer_map_slot(graph->function->scratch, &plan->invariants, value.index) = node->serial;
    return node;
}

// Uses after the loop get a phi's next value. For any other, the original runs last.
static bool has_other_results(const LoopPlan *plan) {
    const Function *function = plan->shape->function;
    uint32_t *inside_uses = NEW_ARRAY(function->scratch, uint32_t, plan->values.count);
    FOR_EACH(user, &plan->values)
        FOR_EACH_OPERAND(input, function, user->value)
            if (loop_value(plan, input)) inside_uses[loop_value(plan, input) - plan->values.items]++;
    FOR_EACH(phi, &plan->phis) {
        const LoopValue *next = loop_value(plan, next_value_of(plan, phi->value));
        if (next) inside_uses[next - plan->values.items] = UINT32_MAX;
    }
    for (uint32_t index = 0; index < plan->values.count; index++)
        if (inside_uses[index] < use_count(function, plan->values.items[index].value)) return true;
    return false;
}

bool lift_loop(LoopPlan *plan) {
    Graph *graph = &plan->graph;
    FOR_EACH(phi, &plan->phis)
        if (!is_affine(evolution_of(plan->shape->evolution, phi->value), plan->shape->loop)) phi->role = ROLE_TOTAL;
    FOR_EACH(phi, &plan->phis)
        if (phi->role != ROLE_INDUCTION) lift(plan, phi->value);
    FOR_EACH(access, &plan->accesses)
        if (access->is_store && access->step && !graph->has_failed) lift_store(plan, access);
    FOR_EACH(root, &graph->roots) graph->has_failed |= root->node->partials != 0;
    FOR_EACH(total, &graph->totals) graph->has_failed |= (*total)->term->partials != 0;
    if (graph->has_failed || !(graph->roots.count + graph->totals.count)) return false;
    plan->needs_scalar_pass |= has_other_results(plan);
    return true;
}

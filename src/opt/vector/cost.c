// Prices scalar instructions and lane graphs by asking the target. A change of width costs an instruction for each
// register, unless it is one that vector units commonly do along with the operation before or after it.
#include "opt/vector/cost.h"

#include "ir/effects.h"
#include "ir/intrinsics.h"
#include "opt/vector/emit.h"
#include "opt/vector/shuffles.h"

enum { VECTOR_REGISTERS = 15, SPILL_COST = 3, DIVISION_BY_CONSTANT = 3 };

static bool may_read_flags(const Function *function, Value value) {
    if (opcode_of(function, value) != OP_CALL) return opcode_of(function, value) == OP_INLINE_ASSEMBLY;
    Intrinsic intrinsic = called_intrinsic(function, value);
    return intrinsic == INTRINSIC_READ_REGISTER || intrinsic == INTRINSIC_READ_VOLATILE_REGISTER;
}

// Packed instructions set flags of their own, which the program may be keeping for a later statement.
bool has_lanes(const Function *function) {
    if (!packs_lanes(function)) return !function_has(function, FUNCTION_NOIMPLICITFLOAT);
    if (!function->target->packed_intrinsic) return false;
    for (Value value = {1}; value.index < function->value_count; value.index++)
        if (may_read_flags(function, value)) return false;
    return true;
}

// Truncation is free in a register, and so is the extension of a load.
unsigned scalar_cost(const Function *function, Value value) {
    Opcode opcode = opcode_of(function, value);
    if (opcode == OP_TRUNC || opcode == OP_PTRADD || opcode == OP_JUMP) return 0;
    if (opcode == OP_PHI || opcode == OP_BRANCH || opcode == OP_STORE) return 1;
    if ((opcode == OP_ZEXT || opcode == OP_SEXT) && opcode_of(function, operand(function, value, 0)) == OP_LOAD)
        return 0;
    if (opcode >= OP_UDIV && opcode <= OP_SREM && is_constant(function, operand(function, value, 1)))
        return DIVISION_BY_CONSTANT;
    bool by_input = opcode == OP_ICMP || opcode == OP_FCMP || opcode == OP_FPTOSI || opcode == OP_FPTOUI;
    return function->target->operation_cost(function->target, opcode,
                                            type_of(function, by_input ? operand(function, value, 0) : value));
}

static unsigned lane_operation_cost(const Function *function, Opcode opcode, Type lane, unsigned lanes) {
    return function->target->operation_cost(function->target, opcode, vector_type(lane, lanes));
}

static bool is_sum(const Node *node) {
    return node->opcode == OP_ADD || node->opcode == OP_SUB || node->opcode == OP_FADD || node->opcode == OP_FSUB;
}

static bool is_accumulated(const Node *node) {
    return node->uses == 1 && !node->is_invariant && (node->opcode == OP_MUL || node->opcode == OP_FMUL);
}

// Each width of a node is paid for once. `user` is null for a root.
static unsigned resizing_cost(const Function *function, const Node *user, Node *node, unsigned width, unsigned lanes) {
    unsigned cost = 0, held = node->held.width;
    if (node->is_invariant) return 0;
    if (width > held && user && node->kind == LANES_INTEGER &&
        (is_sum(user) || user->opcode == OP_MUL || user->opcode == OP_SHL))
        width /= 2;
    if (width < held && node->opcode == OP_ASHR && !node->bits) held /= 2;
    while (held != width) {
        unsigned next = held < width ? 2 * held : held / 2;
        if (!(node->mark & next)) cost += registers_for(function, lanes, MAX(held, next));
        node->mark |= (uint8_t)next;
        held = next;
    }
    return cost;
}

static unsigned scalars_cost(const Function *function, const Node *node) {
    unsigned cost = 1;
    for (int64_t lane = 0; node->number > 1 && lane < node->number; lane++)
        cost += !is_constant(function, ((const Value *)node->source)[lane]);
    return cost;
}

static unsigned operation_cost(const Function *function, const Node *node, unsigned lanes) {
    unsigned registers = registers_for(function, lanes, node->held.width);
    const Node *first = node->inputs[0];
    switch (node->opcode) {
    case NODE_INPUT:
    case NODE_COPY:
    case NODE_NUMBER:
    case OP_BITCAST: return 0;
    case NODE_SCALARS: return scalars_cost(function, node);
    case NODE_INDUCTION:
    case NODE_PREVIOUS:
    case NODE_DISTANCE:
    case OP_FCMP: return registers;
    case OP_ZEXT:
    case OP_SEXT: return node->held.width > node->bits ? registers : 0;
    case NODE_SATURATE: return registers_for(function, lanes, unsaturated_fit(node).width) * 3 / 2;
    case OP_UDIV ... OP_SREM: return 8 * registers;
    case OP_MUL:
        if (joint_fit(first, node->inputs[1]).width < node->held.width) return registers;
        break;
    default: break;
    }
    if (is_sum(node) && (is_accumulated(first) || is_accumulated(node->inputs[1]))) return 0;
    bool has_floats = node->kind == LANES_FLOAT || first->kind == LANES_FLOAT;
    return lane_operation_cost(function, node->opcode, has_floats ? TYPE_FLOAT : integer_type(node->held.width), lanes);
}

// The registers that are live at once, with one for each invariant. A root stays until the end.
static unsigned register_pressure(const Graph *graph, unsigned lanes) {
    const Function *function = graph->function;
    unsigned live = 0, peak = 0, kept = graph->totals.count;
    FOR_EACH(node, &graph->order) (*node)->mark = 0;
    for (uint32_t index = graph->order.count; index--;) {
        const Node *user = graph->order.items[index];
        if (user->is_invariant) continue;
        if (user->mark) live -= registers_for(function, lanes, user->held.width);
        FOR_EACH_INPUT(input, user) {
            bool is_immediate = input->opcode == NODE_NUMBER && (user->opcode == OP_SHL || user->opcode == OP_ASHR);
            if (input->mark || is_immediate) continue;
            input->mark = true;
            *(input->is_invariant ? &kept : &live) +=
                input->is_invariant ? 1 : registers_for(function, lanes, input->held.width);
        }
        peak = MAX(peak, live);
    }
    return peak + kept;
}

static LaneCost packed_cost(Graph *graph, unsigned lanes) {
    Emitter emitter = {graph, lanes, .is_pricing = true};
    FOR_EACH(root, &graph->roots) {
        if (root->width * lanes != register_bits(graph->function)) return (LaneCost){NOT_VECTORIZABLE};
        packed_lanes(&emitter, root->node);
    }
    FOR_EACH(total, &graph->totals) add_to_total(&emitter, *total);
    forget_vectors(graph, false);
    return (LaneCost){emitter.cost, .finish = graph->totals.count};
}

LaneCost graph_cost(Graph *graph, unsigned lanes) {
    const Function *function = graph->function;
    if (packs_lanes(function)) return packed_cost(graph, lanes);
    unsigned pressure = register_pressure(graph, lanes);
    LaneCost cost = {SPILL_COST * (pressure - MIN(pressure, (unsigned)VECTOR_REGISTERS))};
    FOR_EACH(node, &graph->order) (*node)->mark = 0;
    FOR_EACH(item, &graph->order) {
        const Node *node = *item;
        *(node->is_invariant ? &cost.setup : &cost.round) += operation_cost(function, node, lanes);
        FOR_EACH_INPUT(input, node) cost.round += resizing_cost(function, node, input, input_width(node, input), lanes);
    }
    FOR_EACH(root, &graph->roots) cost.round += resizing_cost(function, NULL, root->node, root->width, lanes);
    FOR_EACH(item, &graph->totals) {
        const Total *total = *item;
        unsigned width = MIN(total->term->held.width, total->held.width);
        unsigned steps = MAX(count_trailing_zeros(total->held.width / width), !is_accumulated(total->term));
        cost.round += steps * registers_for(function, lanes, width);
        cost.finish += lane_operation_cost(function, OP_REDUCE, TYPE_I32, register_bits(function) / 32);
    }
    return cost;
}

// A structure access moves two registers' worth, and takes apart or joins up to four members. Each further halving of
// the stride is a shuffle for every two registers.
unsigned access_cost(const Function *function, bool is_store, Type element, unsigned lanes, unsigned stride,
                     unsigned members) {
    if (packs_lanes(function)) return stride > 1 ? NOT_VECTORIZABLE : is_store ? 1 : 2;
    unsigned bits = lanes * type_width(element),
             registers = registers_for(function, lanes * stride, type_width(element));
    if (stride == 1) return bits < register_bits(function) / 2 ? 2 : registers;
    if (bits < register_bits(function) / 2 || type_width(element) > 32) return 2 * lanes * members;
    return (registers + 1) / 2 * (1 + count_trailing_zeros(stride / structure_members(stride)));
}

// Runs the few instructions that decide an exit. Values are ranges that hold one number each, so the transfer functions
// of ranges do the arithmetic, and a value that they cannot pin down ends the attempt.
#include "analysis/evolution/simulate.h"

#include "analysis/conditions.h"
#include "ir/constant.h"
#include "ir/edges.h"

enum { MOST_PASSES = 100, MOST_VALUES = 16, DEEPEST_SLICE = 12 };

typedef struct {
    Value value;
    Range range;
    uint8_t inputs[3]; // positions in the slice; for a phi, that of its next value
} Node;

// Each instruction comes after its operands.
typedef struct {
    const Function *function;
    const Loops *loops;
    const Loop *loop;
    Block latch;
    Node nodes[MOST_VALUES];
    uint32_t count;
} Slice;

static bool is_header_phi(const Slice *slice, Value value) {
    return opcode_of(slice->function, value) == OP_PHI && SAME(block_of(slice->function, value), slice->loop->header);
}

static Value initial_value(const Slice *slice, Value phi) {
    return operand(slice->function, phi, !predecessor_position(slice->function, slice->loop->header, slice->latch));
}

// Returns the value's position, or NOT_FOUND if it cannot be simulated.
static uint32_t include(Slice *slice, Value value, unsigned depth) {
    const Function *function = slice->function;
    for (uint32_t position = 0; position < slice->count; position++)
        if (SAME(slice->nodes[position].value, value)) return position;
    unsigned width = range_width(function, type_of(function, value));
    Value start = is_header_phi(slice, value) ? initial_value(slice, value) : value;
    if (!width || depth == DEEPEST_SLICE) return NOT_FOUND;
    Node node = {value, single_range(is_integer_constant(function, start) ? constant_bits(function, start) : 0, width)};
    if (!is_integer_constant(function, start)) {
        if (!opcode_has(opcode_of(function, value), TRAIT_PURE) ||
            !loop_contains(slice->loops, slice->loop, block_of(function, value)))
            return NOT_FOUND;
        FOR_EACH_OPERAND(input, function, value) {
            uint32_t position = include(slice, input, depth + 1);
            if (position == NOT_FOUND) return NOT_FOUND;
            node.inputs[input_at.index] = (uint8_t)position;
        }
    }
    if (slice->count == MOST_VALUES) return NOT_FOUND;
    slice->nodes[slice->count] = node;
    return slice->count++;
}

static bool close_slice(Slice *slice) {
    for (uint32_t index = 0; index < slice->count; index++) {
        Value value = slice->nodes[index].value;
        if (!is_header_phi(slice, value)) continue;
        uint32_t next = include(slice, phi_input(slice->function, value, slice->latch), 0);
        if (next == NOT_FOUND) return false;
        slice->nodes[index].inputs[0] = (uint8_t)next;
    }
    return true;
}

static Range evaluate(const Slice *slice, const Node *node) {
    const Instruction *instruction = instruction_of(slice->function, node->value);
    Range first = slice->nodes[node->inputs[0]].range;
    Range second = OPCODE_INFO[instruction->opcode].operand_count > 1 ? slice->nodes[node->inputs[1]].range : first;
    if (instruction->opcode == OP_SELECT) return first.low ? second : slice->nodes[node->inputs[2]].range;
    if (instruction->opcode == OP_ICMP)
        return single_range(compare_ranges(instruction->detail, first, second) == TRUTH_TRUE, 1);
    return range_of_operation(instruction->opcode, 0, node->range.width, first, second);
}

static bool run_pass(Slice *slice) {
    for (Node *node = slice->nodes; node < slice->nodes + slice->count; node++) {
        if (opcode_has(opcode_of(slice->function, node->value), TRAIT_PURE)) node->range = evaluate(slice, node);
        if (node->range.span) return false;
    }
    return true;
}

static void take_back_edge(Slice *slice) {
    Range next[MOST_VALUES];
    for (uint32_t index = 0; index < slice->count; index++) {
        const Node *node = &slice->nodes[index];
        next[index] = is_header_phi(slice, node->value) ? slice->nodes[node->inputs[0]].range : node->range;
    }
    for (uint32_t index = 0; index < slice->count; index++) slice->nodes[index].range = next[index];
}

static Block sole_latch(const Evolution *evolution, const Loop *loop) {
    return predecessor_count(evolution->function, loop->header) == 2
               ? loop_latch(evolution->function, evolution->loops, loop)
               : NO_BLOCK;
}

uint64_t simulate_passes(Evolution *evolution, const Loop *loop, Value condition, bool continues_if) {
    Slice slice = {evolution->function, evolution->loops, loop, sole_latch(evolution, loop)};
    uint32_t position = slice.latch.index ? include(&slice, condition, 0) : NOT_FOUND;
    if (position == NOT_FOUND || !close_slice(&slice)) return UNBOUNDED;
    for (uint64_t passes = 0; passes <= MOST_PASSES && run_pass(&slice); passes++) {
        if (slice.nodes[position].range.low != continues_if) return passes;
        take_back_edge(&slice);
    }
    return UNBOUNDED;
}

static bool is_constant_shift(const Function *function, Value value) {
    Opcode opcode = opcode_of(function, value);
    return opcode_is_shift(opcode) && is_integer_constant(function, operand(function, value, 1)) &&
           constant_bits(function, operand(function, value, 1));
}

uint64_t passes_to_shift_out(Evolution *evolution, const Loop *loop, Value value, IntegerPredicate predicate,
                             const Expression *bound) {
    const Function *function = evolution->function;
    Block latch = sole_latch(evolution, loop);
    Value phi = is_constant_shift(function, value) ? operand(function, value, 0) : value;
    if (!latch.index || !is_constant_expression(bound) || opcode_of(function, phi) != OP_PHI ||
        !SAME(block_of(function, phi), loop->header))
        return UNBOUNDED;
    Value next = phi_input(function, phi, latch);
    if (!is_constant_shift(function, next) || !SAME(operand(function, next, 0), phi) ||
        (!SAME(value, phi) && !SAME(value, next)))
        return UNBOUNDED;
    unsigned width = bound->width;
    Value start = operand(function, phi, !predecessor_position(function, loop->header, latch));
    bool may_fill = opcode_of(function, next) == OP_ASHR &&
                    signed_minimum(range_on_entry(evolution, loop, evolution_at(evolution, start, loop->header))) < 0;
    if (compare_ranges(predicate, range_between(may_fill ? UINT64_MAX : 0, 0, width),
                       single_range(bound->number, width)) != TRUTH_FALSE)
        return UNBOUNDED;
    return (width - 1) / constant_bits(function, operand(function, next, 1)) + SAME(value, phi);
}

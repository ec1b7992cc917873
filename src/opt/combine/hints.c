// Lowers the intrinsics that only inform the optimizer: expect becomes edge weights, and objectsize and is.constant
// become constants as soon as the answer cannot improve.
#include "analysis/address.h"
#include "ir/edges.h"
#include "ir/floats.h"
#include "ir/intrinsics.h"
#include "opt/combine/sweep.h"

enum { LIKELY_WEIGHT = 2000, MOST_DEPTH = 6 };

// The constant that `value` is when `source` is `constant`, or none.
static Value evaluate_with(Function *function, Value value, Value source, Value constant, unsigned depth) {
    if (SAME(value, source)) return constant;
    if (is_constant(function, value)) return value;
    Opcode opcode = opcode_of(function, value);
    if (!depth || opcode < OP_ADD || opcode >= OP_PHI) return NO_VALUE;
    Instruction instruction = resolved_instruction(function, value);
    for (unsigned position = 0; position < OPCODE_INFO[opcode].operand_count; position++) {
        Value *input = &instruction.operands[position];
        if (!(*input = evaluate_with(function, *input, source, constant, depth - 1)).index) return NO_VALUE;
    }
    return fold_constants(function, instruction);
}

static void weigh_edges(Function *function, Block block, Block target, uint32_t weight, uint32_t other_weight) {
    FOR_EACH(edge, &block_at(function, block)->successors)
        edge->weight = SAME(edge->target, target) ? weight : other_weight;
}

// Where && or || has settled the value early, and against expectation, the edge that did so is unlikely.
static void weigh_short_circuits(Function *function, Value actual, Value expected, uint32_t weight,
                                 uint32_t other_weight) {
    Value phi = actual;
    for (unsigned depth = 0;
         depth < MOST_DEPTH && opcode_of(function, phi) >= OP_ADD && opcode_of(function, phi) < OP_PHI; depth++)
        phi = operand(function, phi, 0);
    if (opcode_of(function, phi) != OP_PHI) return;
    Block block = block_of(function, phi);
    FOR_EACH_OPERAND(input, function, phi) {
        Value outcome =
            is_constant(function, input) ? evaluate_with(function, actual, phi, input, MOST_DEPTH) : NO_VALUE;
        Block from = predecessor(function, block, input_at.index);
        if (outcome.index && !SAME(outcome, expected) &&
            opcode_of(function, terminator_of(function, from)) == OP_BRANCH)
            weigh_edges(function, from, block, other_weight, weight);
    }
}

static Value lower_expect(Function *function, Value call) {
    Value actual = call_argument(function, call, 0);
    Value expected = call_argument(function, call, 1);
    uint32_t weight = LIKELY_WEIGHT;
    if (!is_integer_constant(function, expected)) return actual;
    if (call_argument_count(function, call) == 3) {
        Value given = call_argument(function, call, 2);
        bool is_known = opcode_of(function, given) == OP_FLOAT_CONSTANT && SAME(type_of(function, given), TYPE_DOUBLE);
        double probability = is_known ? float_number(TYPE_DOUBLE, constant_bits(function, given)) : -1;
        if (!(probability >= 0 && probability <= 1)) return actual;
        weight = 1 + (uint32_t)(probability * (LIKELY_WEIGHT - 1));
    }
    uint32_t other_weight = LIKELY_WEIGHT + 1 - weight;
    weigh_short_circuits(function, actual, expected, weight, other_weight);
    Block block = block_of(function, call);
    Value terminator = terminator_of(function, block);
    Opcode opcode = opcode_of(function, terminator);
    if (opcode != OP_BRANCH && opcode != OP_SWITCH) return actual;
    Value outcome = evaluate_with(function, operand(function, terminator, 0), call, expected, MOST_DEPTH);
    if (is_integer_constant(function, outcome)) {
        uint64_t bits = constant_bits(function, outcome);
        weigh_edges(function, block, taken_successor(function, block, bits), weight, other_weight);
    }
    return actual;
}

// The bytes from `pointer` to the end of its object: the least or the most that there may be. -1 if unknown.
static int64_t bytes_left(Function *function, Value pointer, bool wants_least, unsigned depth) {
    Address address = decompose_address(function, pointer);
    Value root = address.root;
    if (address.index.index) return -1;
    int64_t size = -1;
    if (opcode_of(function, root) == OP_ALLOCA && is_integer_constant(function, operand(function, root, 0))) {
        size = (int64_t)constant_bits(function, operand(function, root, 0));
    } else if (opcode_of(function, root) == OP_GLOBAL) {
        const Symbol *symbol = global_symbol(function, root);
        if (symbol->kind == SYMBOL_VARIABLE && symbol_has_final_meaning(symbol))
            size = (int64_t)type_size(function->module, symbol->value_type);
    } else if (opcode_of(function, root) == OP_ARGUMENT && parameter_of(function, root)->flags & PARAMETER_BYVAL) {
        size = (int64_t)type_size(function->module, parameter_of(function, root)->pointee);
    } else if (opcode_of(function, root) == OP_CALL) {
        size = allocated_size(function, root);
    } else if (opcode_of(function, root) == OP_SELECT && depth && address.offset >= 0) {
        int64_t first = bytes_left(function, operand(function, root, 1), wants_least, depth - 1);
        int64_t second = bytes_left(function, operand(function, root, 2), wants_least, depth - 1);
        if (first > 0 && second > 0) size = wants_least ? MIN(first, second) : MAX(first, second);
    }
    if (size < 0) return -1;
    return address.offset < 0 || address.offset > size ? 0 : size - address.offset;
}

static Value lower_objectsize(Function *function, Value call) {
    bool wants_least = !is_zero_constant(function, call_argument(function, call, 1));
    int64_t size = bytes_left(function, call_argument(function, call, 0), wants_least, 2);
    Type type = type_of(function, call);
    return size >= 0 && bit_length((uint64_t)size) <= type_width(type) ? signed_constant(function, type, size)
                                                                       : NO_VALUE;
}

Value combine_intrinsic(Builder *builder, Value call) {
    Function *function = builder->function;
    switch (called_intrinsic(function, call)) {
    case INTRINSIC_EXPECT:
    case INTRINSIC_EXPECT_WITH_PROBABILITY: return lower_expect(function, call);
    case INTRINSIC_OBJECTSIZE: return lower_objectsize(function, call);
    case INTRINSIC_IS_CONSTANT: {
        Value argument = call_argument(function, call, 0);
        bool is_known = is_constant(function, argument) && opcode_of(function, argument) != OP_GLOBAL;
        return is_known ? integer_constant(function, type_of(function, call), 1) : NO_VALUE;
    }
    default: return combine_library_call(builder, call);
    }
}

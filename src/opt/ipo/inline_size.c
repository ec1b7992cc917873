// Estimates the bytes that IR will take. For a call with constant arguments the callee is walked in reverse postorder,
// following just the branches that those leave, and no further than the limit that it is held to.
#include "base/bitset.h"
#include "ir/copy.h"
#include "ir/edges.h"
#include "ir/effects.h"
#include "ir/intrinsics.h"
#include "opt/combine/builder.h"
#include "opt/ipo/inline.h"
#include "target/target.h"

static uint32_t words_in(const Function *function, Type type) {
    if (type_is_void(type) || type_is_pointer(type)) return 1;
    if (type_is_integer(type) && type_width(type) <= function->target->word_bits) return 1;
    uint64_t words = (type_store_size(function->module, type) * 8 - 1) / function->target->word_bits + 1;
    return (uint32_t)MIN(words, 64U);
}

static uint32_t constant_size(const Function *function, Value user, Value constant) {
    if (opcode_of(function, constant) == OP_GLOBAL || opcode_of(function, constant) == OP_FLOAT_CONSTANT) return 4;
    if (!is_integer_constant(function, constant)) return 0;
    Opcode opcode = opcode_of(function, user) == OP_PTRADD ? OP_ADD : opcode_of(function, user);
    if (opcode < OP_ADD || opcode > OP_ICMP) opcode = OP_CONSTANT;
    return function->target->immediate_size(function->target, opcode, (int32_t)constant_signed(function, constant));
}

uint32_t estimated_call_size(const Function *function, Value call) {
    uint32_t size = CALL_SIZE;
    for (uint32_t position = 0; position < call_argument_count(function, call); position++) {
        Value argument = call_argument(function, call, position);
        uint32_t move_size = ARGUMENT_SIZE * words_in(function, type_of(function, argument));
        uint32_t loading_size = is_constant(function, argument) ? constant_size(function, call, argument) : 0;
        size += MAX(move_size, loading_size);
    }
    return size;
}

uint32_t estimated_operation_size(const Function *function, Value value) {
    Opcode opcode = opcode_of(function, value);
    Type type = type_of(function, value);
    switch (opcode) {
    case OP_ALLOCA:
    case OP_TRUNC:
    case OP_BITCAST:
    case OP_PTRTOINT:
    case OP_INTTOPTR:
    case OP_FREEZE:
    case OP_EXTRACT_VALUE:
    case OP_INSERT_VALUE:
    case OP_RETURN:
    case OP_UNREACHABLE: return 0;
    case OP_JUMP:
    case OP_PHI:
    case OP_ZEXT:
    case OP_SEXT: return 1;
    case OP_BRANCH: return 2;
    case OP_SWITCH: return 8 + 3 * block_at(function, block_of(function, value))->cases.count;
    case OP_PTRADD: return is_constant(function, operand(function, value, 1)) ? 0 : 2;
    case OP_SELECT: return 2 + 3 * words_in(function, type);
    case OP_MEMCPY:
    case OP_MEMMOVE:
    case OP_MEMSET: return CALL_SIZE + 3 * ARGUMENT_SIZE;
    case OP_STORE:
    case OP_ICMP: return 3 * words_in(function, type_of(function, operand(function, value, 1)));
    case OP_FCMP: type = type_of(function, operand(function, value, 0)); break;
    default: break;
    }
    if (opcode_has(opcode, TRAIT_MARKER)) return 0;
    if (!type_has_floats(type) || opcode == OP_LOAD) return 3 * words_in(function, type);
    return function->target->is_native(function->target, opcode, type) ? 4 : CALL_SIZE + 4 * words_in(function, type);
}

uint32_t estimated_instruction_size(const Function *function, Value value) {
    if (is_call(function, value))
        return called_intrinsic(function, value) ? CALL_SIZE : estimated_call_size(function, value);
    uint32_t size = estimated_operation_size(function, value);
    FOR_EACH_OPERAND(input, function, value)
        if (is_constant(function, input)) size += constant_size(function, value, input);
    return size;
}

// A walk over the callee that knows some of its values to be constants of the caller.
typedef struct {
    Function *caller;
    const Function *callee;
    Value *constants; // by the callee's values
    BitSet live_blocks;
    Block *only_successors; // by block, where a branch has folded
} Evaluation;

static Value known_constant(Evaluation *evaluation, Value value) {
    if (!is_constant(evaluation->callee, value)) return evaluation->constants[value.index];
    return import_constant(evaluation->caller, evaluation->callee, value);
}

static Value evaluate_phi(Evaluation *evaluation, Value phi) {
    const Function *callee = evaluation->callee;
    Block block = block_of(callee, phi);
    Value result = NO_VALUE;
    for (uint32_t position = 0; position < predecessor_count(callee, block); position++) {
        Block from = predecessor(callee, block, position);
        if (from.index >= block.index) return NO_VALUE;
        Block only = evaluation->only_successors[from.index];
        if (!bitset_contains(evaluation->live_blocks, from.index) || (only.index && !SAME(only, block))) continue;
        Value input = known_constant(evaluation, operand(callee, phi, position));
        if (!input.index || (result.index && !SAME(input, result))) return NO_VALUE;
        result = input;
    }
    return result;
}

// Returns whether the instruction disappears.
static bool evaluate(Evaluation *evaluation, Value value) {
    const Function *callee = evaluation->callee;
    Instruction instruction = *instruction_of(callee, value);
    Value *result = &evaluation->constants[value.index];
    if (instruction.opcode == OP_PHI) return (*result = evaluate_phi(evaluation, value)).index;
    if (!opcode_has(instruction.opcode, TRAIT_PURE)) return false;
    if (instruction.opcode == OP_SELECT && evaluation->constants[instruction.operands[0].index].index) return true;
    FOR_EACH_OPERAND(input, callee, value)
        if (!is_constant(callee, input) && !evaluation->constants[input.index].index) return false;
    FOR_EACH_OPERAND(input, callee, value) instruction.operands[input_at.index] = known_constant(evaluation, input);
    return (*result = fold_constants(evaluation->caller, instruction)).index;
}

// Returns whether the terminator disappears.
static bool follow_terminator(Evaluation *evaluation, Block block) {
    const Function *callee = evaluation->callee;
    Value terminator = terminator_of(callee, block);
    bool has_condition = opcode_of(callee, terminator) == OP_BRANCH || opcode_of(callee, terminator) == OP_SWITCH;
    Value condition = has_condition ? known_constant(evaluation, operand(callee, terminator, 0)) : NO_VALUE;
    if (!is_integer_constant(evaluation->caller, condition)) {
        FOR_EACH(edge, &block_at(callee, block)->successors) bitset_add(evaluation->live_blocks, edge->target.index);
        return false;
    }
    Block target = taken_successor(callee, block, constant_bits(evaluation->caller, condition));
    evaluation->only_successors[block.index] = target;
    bitset_add(evaluation->live_blocks, target.index);
    return true;
}

bool fits_with_constants(Function *caller, Value call, const Function *callee, uint32_t limit) {
    Arena *scratch = caller->scratch;
    Evaluation evaluation = {caller, callee, NEW_ARRAY(scratch, Value, callee->value_count),
                             bitset_create(scratch, callee->blocks.count),
                             NEW_ARRAY(scratch, Block, callee->blocks.count)};
    for (uint32_t position = 0; position < callee->argument_count; position++) {
        Value argument = call_argument(caller, call, position);
        bool is_copied = callee->symbol->signature->parameters[position].flags & PARAMETER_BYVAL;
        if (is_constant(caller, argument) && !is_copied)
            evaluation.constants[argument_value(position).index] = argument;
    }
    bitset_add(evaluation.live_blocks, callee->entry.index);
    uint32_t size = 0;
    FOR_EACH_BLOCK(block, callee) {
        if (!bitset_contains(evaluation.live_blocks, block.index)) continue;
        FOR_EACH_INSTRUCTION(value, callee, block) {
            bool is_last = SAME(value, terminator_of(callee, block));
            if (is_last ? follow_terminator(&evaluation, block) : evaluate(&evaluation, value)) continue;
            size += estimated_instruction_size(callee, value);
            if (size > limit) return false;
        }
    }
    return true;
}

// Simplifies phis, moves an operation into a phi or a select whose inputs then fold, and moves one out of a shuffle.
#include "analysis/phi_inputs.h"
#include "opt/combine/sweep.h"

enum { MOST_INPUTS = 32 };

static bool is_available_everywhere(const Function *function, Value value) {
    return !block_of(function, value).index || (SAME(block_of(function, value), function->entry) &&
                                                !opcode_has(opcode_of(function, value), TRAIT_TERMINATOR));
}

Value single_phi_input(Function *function, Value phi) {
    PhiInputs inputs = distinct_phi_inputs(function, phi);
    if (!inputs.defined.index) return inputs.undefined;
    if (!inputs.undefined.index) return inputs.defined;
    if (opcode_of(function, inputs.undefined) == OP_UNDEF && !is_never_poison(function, inputs.defined))
        return NO_VALUE;
    return is_available_everywhere(function, inputs.defined) ? inputs.defined : NO_VALUE;
}

static Value make_phi(Function *function, Block block, Type type, const Value *inputs) {
    Value phi = create_value(function, make_list(function, OP_PHI, type, inputs, predecessor_count(function, block)));
    place_at_start(function, phi, block);
    return phi;
}

// One side of a shuffle as `value OP constant`. A bare value counts as that with the opcode's neutral constant.
typedef struct {
    Value value, constant;
} ConstantOperation;

static ConstantOperation as_operation(Function *function, Value side, Opcode opcode) {
    if (opcode_of(function, side) == opcode && use_count(function, side) == 1 &&
        is_constant(function, operand(function, side, 1)))
        return (ConstantOperation){operand(function, side, 0), operand(function, side, 1)};
    return (ConstantOperation){
        side, signed_constant(function, type_of(function, side), opcode == OP_AND ? -1 : opcode == OP_MUL)};
}

Value combine_shuffle(Builder *builder, Value value) {
    Function *function = builder->function;
    Instruction shuffle = resolved_instruction(function, value);
    for (unsigned side = 0; side < 2 && !function->is_legalized; side++) {
        Opcode opcode = opcode_of(function, shuffle.operands[side]);
        if (opcode < OP_ADD || opcode > OP_ASHR || opcode_has(opcode, TRAIT_MAY_TRAP)) continue;
        ConstantOperation left = as_operation(function, shuffle.operands[0], opcode);
        ConstantOperation right = as_operation(function, shuffle.operands[1], opcode);
        unsigned dying = !SAME(left.value, shuffle.operands[0]) + !SAME(right.value, shuffle.operands[1]);
        if (dying + (dying && SAME(left.value, right.value)) < 2) continue;
        shuffle.operands[0] = left.constant, shuffle.operands[1] = right.constant;
        Value constant = fold_constants(function, shuffle);
        shuffle.operands[0] = left.value, shuffle.operands[1] = right.value;
        return constant.index ? build_binary(builder, opcode, build(builder, shuffle), constant) : NO_VALUE;
    }
    return NO_VALUE;
}

static Value fold_with(Function *function, Instruction instruction, unsigned position, Value constant) {
    instruction.operands[position] = constant;
    return fold_constants(function, instruction);
}

static Value fold_into_select(Builder *builder, Instruction instruction, unsigned position) {
    Function *function = builder->function;
    Value choice = instruction.operands[position];
    Instruction select = resolved_instruction(function, choice);
    if (instruction.opcode == OP_FREEZE) return NO_VALUE; // the condition may be poison
    if (type_is_vector(type_of(function, select.operands[0])) &&
        (instruction.opcode >= OP_PHI || instruction.opcode == OP_BITCAST))
        return NO_VALUE;
    Value arms[2];
    for (unsigned arm = 0; arm < 2; arm++)
        arms[arm] = fold_with(function, instruction, position, select.operands[arm + 1]);
    bool is_test = instruction.opcode == OP_ICMP;
    bool both_fold = arms[0].index && arms[1].index;
    if (!both_fold && !(is_test && (arms[0].index || arms[1].index))) return NO_VALUE;
    if (use_count(function, choice) != 1 && !(is_test && both_fold)) return NO_VALUE;
    select.type = instruction.type;
    select.flags &= (uint16_t)~PROMISE_FLAGS;
    if (builder->may_create && !builder->may_create(builder, &select)) return NO_VALUE;
    for (unsigned arm = 0; arm < 2; arm++) {
        instruction.operands[position] = select.operands[arm + 1];
        select.operands[arm + 1] =
            arms[arm].index ? arms[arm] : insert_instruction(function, builder->before, instruction);
    }
    return insert_instruction(function, builder->before, select);
}

// All inputs but one must fold. That one gets the operation at the end of its block.
static Value fold_into_phi(Builder *builder, Instruction instruction, unsigned position) {
    Function *function = builder->function;
    Value phi = instruction.operands[position];
    Block block = block_of(function, phi);
    if (function->is_legalized || use_count(function, phi) != 1 || operand_count(function, phi) > MOST_INPUTS)
        return NO_VALUE;
    if (instruction.opcode == OP_TRUNC && type_width(instruction.type) != 1 && type_width(instruction.type) < 32)
        return NO_VALUE;
    Value inputs[MOST_INPUTS];
    uint32_t remaining = UINT32_MAX;
    FOR_EACH_OPERAND(input, function, phi) {
        if ((inputs[input_at.index] = fold_with(function, instruction, position, input)).index) continue;
        if (remaining != UINT32_MAX) return NO_VALUE;
        remaining = input_at.index;
    }
    if (remaining != UINT32_MAX) {
        Value jump = terminator_of(function, predecessor(function, block, remaining));
        Value input = instruction.operands[position] = operand(function, phi, remaining);
        // Only where the operation is likely to cancel: a truth value that was widened to pass through the phi.
        bool cancels = opcode_of(function, input) == OP_ZEXT &&
                       SAME(type_of(function, operand(function, input, 0)), instruction.type);
        if (!cancels || opcode_has(instruction.opcode, TRAIT_MAY_TRAP)) return NO_VALUE;
        Builder at_edge = builder_before(function, jump);
        inputs[remaining] = build(&at_edge, instruction);
    }
    return make_phi(function, block, instruction.type, inputs);
}

Value combine_over_choice(Builder *builder, Value value) {
    const Function *function = builder->function;
    const Instruction *instruction = instruction_of(function, value);
    unsigned count = OPCODE_INFO[instruction->opcode].operand_count;
    unsigned position = count == 2 && is_constant(function, instruction->operands[0]);
    if (count > 2 || (count == 2 && !is_constant(function, instruction->operands[!position]))) return NO_VALUE;
    Opcode source = opcode_of(function, instruction->operands[position]);
    if (source == OP_SELECT) return fold_into_select(builder, *instruction, position);
    return source == OP_PHI ? fold_into_phi(builder, *instruction, position) : NO_VALUE;
}

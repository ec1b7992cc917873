// Moves operations across phis and selects: into them where the inputs then fold, and out of a phi whose inputs all end
// in the same operation.
#include "opt/combine/sweep.h"

enum { MOST_INPUTS = 32 };

static bool is_available_everywhere(const Function *function, Value value) {
    return !block_of(function, value).index || (SAME(block_of(function, value), function->entry) &&
                                                !opcode_has(opcode_of(function, value), TRAIT_TERMINATOR));
}

// The one value that a phi gives, or none.
static Value single_input(Function *function, Value phi) {
    Value single = NO_VALUE;
    Value undefined = NO_VALUE;
    FOR_EACH_OPERAND(input, function, phi) {
        if (SAME(input, phi) || SAME(input, single)) continue;
        if (is_undefined(function, input)) {
            if (opcode_of(function, undefined) != OP_UNDEF) undefined = input;
        } else if (single.index) {
            return NO_VALUE;
        } else {
            single = input;
        }
    }
    if (!single.index) return undefined;
    if (!undefined.index) return single;
    if (opcode_of(function, undefined) == OP_UNDEF && !is_never_poison(function, single)) return NO_VALUE;
    return is_available_everywhere(function, single) ? single : NO_VALUE;
}

static Value make_phi(Function *function, Block block, Type type, const Value *inputs) {
    Value phi = create_value(function, make_list(function, OP_PHI, type, inputs, predecessor_count(function, block)));
    place_at_start(function, phi, block);
    return phi;
}

// A narrow phi would need extending again, and an address is best computed at its use.
static bool is_worth_sinking(const Function *function, const Instruction *model) {
    Opcode opcode = model->opcode;
    if (opcode == OP_TRUNC || opcode == OP_ICMP || opcode == OP_FCMP) return false;
    if (opcode == OP_ZEXT || opcode == OP_SEXT) return type_width(type_of(function, model->operands[0])) == 32;
    return (opcode >= OP_ADD && opcode < OP_PHI) || opcode == OP_EXTRACT_VALUE;
}

// The one operand position in which the phi's inputs differ, or -1. Merges their flags into `model`.
static int find_varying_operand(const Function *function, Value phi, Instruction *model) {
    int varying = -1;
    FOR_EACH_OPERAND(input, function, phi) {
        if (opcode_of(function, input) != model->opcode || use_count(function, input) != 1) return -1;
        Instruction other = resolved_instruction(function, input);
        if (other.detail != model->detail || other.extra != model->extra) return -1;
        model->flags &= other.flags;
        for (int position = 0; position < OPCODE_INFO[model->opcode].operand_count; position++) {
            Value value = other.operands[position];
            if (SAME(value, model->operands[position])) continue;
            if ((varying >= 0 && varying != position) || is_constant(function, value) ||
                is_constant(function, model->operands[position]) || opcode_of(function, value) == OP_ALLOCA ||
                !SAME(type_of(function, value), type_of(function, model->operands[position])))
                return -1;
            varying = position;
        }
    }
    return varying;
}

static Value sink_operation(Builder *builder, Value phi) {
    Function *function = builder->function;
    Value first = operand(function, phi, 0);
    if (function->is_legalized || use_count(function, first) != 1 ||
        !opcode_has(opcode_of(function, first), TRAIT_PURE) || operand_count(function, phi) > MOST_INPUTS)
        return NO_VALUE;
    Instruction model = resolved_instruction(function, first);
    int varying = is_worth_sinking(function, &model) ? find_varying_operand(function, phi, &model) : -1;
    if (varying < 0) return NO_VALUE;
    Block block = block_of(function, phi);
    // A shared operand that is made in this block would be that of the previous turn.
    for (int position = 0; position < OPCODE_INFO[model.opcode].operand_count; position++)
        if (position != varying && SAME(block_of(function, model.operands[position]), block)) return NO_VALUE;
    Value inputs[MOST_INPUTS];
    FOR_EACH_OPERAND(input, function, phi) inputs[input_at.index] = operand(function, input, (uint32_t)varying);
    model.operands[varying] = make_phi(function, block, type_of(function, inputs[0]), inputs);
    return insert_instruction(function, first_insertion_point(function, block), model);
}

Value combine_phi(Builder *builder, Value phi) {
    Value single = single_input(builder->function, phi);
    return single.index ? single : sink_operation(builder, phi);
}

static Value fold_with(Function *function, Instruction instruction, unsigned position, Value constant) {
    instruction.operands[position] = constant;
    return fold_constants(function, instruction);
}

static Value fold_into_select(Builder *builder, Instruction instruction, unsigned position) {
    Function *function = builder->function;
    Value choice = instruction.operands[position];
    Instruction select = resolved_instruction(function, choice);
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

// Expands, once registers are allocated, what needs several instructions or blocks: loads from the global offset table,
// atomic loops, and Thumb-1's conditional instructions. One walk.
#include "arch/arm/isa/opcodes.h"
#include "arch/arm/lower/atomics.h"
#include "arch/arm/lower/lower.h"
#include "arch/arm/lower/neon/neon.h"
#include "arch/arm/lower/target.h"
#include "codegen/flow.h"

typedef struct {
    MachineFunction *function;
    MachineBlock *block; // new instructions go at its end
    Interned location;
    bool is_thumb1;
    MachineBlockVector layout;
} Expander;

static MachineInstruction *append(Expander *expander, MachineInstruction *instruction) {
    const OpcodeInfo *info = &arm_opcode_info[instruction->mc.opcode];
    for (unsigned position = 0; position < instruction->mc.operand_count; position++)
        instruction->mc.operands[position].flags = position < info->definition_count ? OPERAND_DEFINED : 0;
    if (expander->is_thumb1 && info->properties & PROPERTY_NARROW_SETS_FLAGS) instruction->mc.flag_mode = FLAGS_ANY;
    instruction->location = expander->location;
    return insert_machine_instruction(expander->block, NULL, instruction);
}

#define APPEND(expander, opcode, ...) append(expander, MACHINE_INSTRUCTION((expander)->function, opcode, __VA_ARGS__))

static MachineBlock *new_block(Expander *expander, float frequency) {
    MachineBlock *block = create_machine_block(expander->function, frequency);
    block->loop_depth = expander->block->loop_depth;
    return block;
}

static void continue_in(Expander *expander, MachineBlock *block) {
    vector_push(expander->function->arena, &expander->layout, block);
    expander->block = block;
}

// Moves what follows `last`, and the successors, to a new block.
static MachineBlock *split_after(Expander *expander, MachineInstruction *last) {
    MachineBlock *rest = new_block(expander, expander->block->frequency);
    if (last->next) move_machine_instructions(rest, expander->block, last->next);
    SWAP(rest->successors, expander->block->successors);
    return rest;
}

static void branch(Expander *expander, ArmCondition condition, MachineBlock *target, uint32_t probability) {
    APPEND(expander, ARM_B, block_operand(target))->mc.condition = (uint8_t)condition;
    add_machine_edge(expander->function, expander->block, target, probability);
}

// Branches around the instructions from `first` on that have its condition.
static void expand_conditional(Expander *expander, MachineInstruction *first) {
    ArmCondition condition = first->mc.condition;
    MachineInstruction *last = first;
    while (last->next && last->next->mc.condition == condition && last->next->mc.opcode != ARM_B) last = last->next;
    MachineBlock *rest = split_after(expander, last), *body = new_block(expander, expander->block->frequency / 2);
    move_machine_instructions(body, expander->block, first);
    FOR_EACH_MACHINE_INSTRUCTION(instruction, body) {
        instruction->mc.condition = ARM_ALWAYS;
        instruction->mc.operand_count = arm_opcode_info[instruction->mc.opcode].operand_count;
    }
    branch(expander, arm_invert_condition(condition), rest, CERTAIN / 2);
    branch(expander, ARM_ALWAYS, body, CERTAIN / 2);
    continue_in(expander, body);
    branch(expander, ARM_ALWAYS, rest, CERTAIN);
    continue_in(expander, rest);
}

static void append_exclusive(Expander *expander, const Operand *loop, const Operand *stored) {
    static const uint16_t LOADS[][4] = {{ARM_LDREXB, ARM_LDREXH, ARM_LDREX, ARM_LDREXD},
                                        {ARM_LDAEXB, ARM_LDAEXH, ARM_LDAEX, ARM_LDAEXD}};
    static const uint16_t STORES[][4] = {{ARM_STREXB, ARM_STREXH, ARM_STREX, ARM_STREXD},
                                         {ARM_STLEXB, ARM_STLEXH, ARM_STLEX, ARM_STLEXD}};
    bool is_ordered = loop[stored ? LOOP_RELEASES : LOOP_ACQUIRES].value;
    unsigned size = (unsigned)loop[LOOP_SIZE].value, count = 0;
    const Operand *words = stored ? stored : loop + LOOP_OLD;
    Operand operands[4];
    if (stored) operands[count++] = loop[LOOP_STATUS];
    operands[count++] = words[0];
    if (size == 8) operands[count++] = words[1];
    operands[count++] = loop[LOOP_ADDRESS];
    if (size == 4 && !is_ordered) operands[count++] = immediate_operand(0);
    unsigned opcode = (stored ? STORES : LOADS)[is_ordered][count_trailing_zeros(size)];
    append(expander, create_machine_instruction(expander->function, opcode, operands, count))->mc.attributes =
        ATTRIBUTE_VOLATILE;
}

// Returns the registers that hold the value to store.
static const Operand *append_update(Expander *expander, const Operand *loop) {
    static const uint16_t OPCODES[][2] = {
        [ATOMIC_ADD] = {ARM_ADD_REGISTER, ARM_ADC_REGISTER}, [ATOMIC_SUB] = {ARM_SUB_REGISTER, ARM_SBC_REGISTER},
        [ATOMIC_AND] = {ARM_AND_REGISTER, ARM_AND_REGISTER}, [ATOMIC_NAND] = {ARM_AND_REGISTER, ARM_AND_REGISTER},
        [ATOMIC_OR] = {ARM_ORR_REGISTER, ARM_ORR_REGISTER},  [ATOMIC_XOR] = {ARM_EOR_REGISTER, ARM_EOR_REGISTER},
    };
    if (loop[LOOP_NEW].kind != OPERAND_REGISTER) return loop + LOOP_VALUE;
    int32_t operation = loop[LOOP_OPERATION].value;
    for (unsigned word = 0; word <= (loop[LOOP_SIZE].value == 8); word++) {
        Operand result = loop[LOOP_NEW + word], left = loop[LOOP_OLD + word], right = loop[LOOP_VALUE + word];
        bool replaces = operation == ATOMIC_XCHG || operation == ATOMIC_COMPARE_EXCHANGE;
        if (replaces || expander->is_thumb1) APPEND(expander, ARM_MOV_REGISTER, result, replaces ? right : left);
        if (replaces) continue;
        MachineInstruction *update =
            APPEND(expander, OPCODES[operation][word], result, expander->is_thumb1 ? result : left, right);
        if (!word && operation <= ATOMIC_SUB && loop[LOOP_SIZE].value == 8) update->mc.flag_mode = FLAGS_SET;
        if (operation == ATOMIC_NAND) APPEND(expander, ARM_MVN_REGISTER, result, result);
    }
    return loop + LOOP_NEW;
}

static void expand_atomic_loop(Expander *expander, MachineInstruction *pseudo) {
    const Operand *operands = pseudo->mc.operands;
    MachineBlock *rest = split_after(expander, pseudo), *loop = new_block(expander, expander->block->frequency);
    remove_machine_instruction(expander->block, pseudo);
    branch(expander, ARM_ALWAYS, loop, CERTAIN);
    continue_in(expander, loop);
    append_exclusive(expander, operands, NULL);
    for (unsigned word = 0; word < 2 && operands[LOOP_EXPECTED + word].kind == OPERAND_REGISTER; word++) {
        MachineBlock *equal = new_block(expander, loop->frequency);
        APPEND(expander, ARM_CMP_REGISTER, operands[LOOP_OLD + word], operands[LOOP_EXPECTED + word]);
        branch(expander, ARM_NE, rest, CERTAIN / 8);
        branch(expander, ARM_ALWAYS, equal, CERTAIN - CERTAIN / 8);
        continue_in(expander, equal);
    }
    append_exclusive(expander, operands, append_update(expander, operands));
    APPEND(expander, ARM_CMP_IMMEDIATE, operands[LOOP_STATUS], immediate_operand(0));
    branch(expander, ARM_NE, loop, CERTAIN / 64);
    branch(expander, ARM_ALWAYS, rest, CERTAIN - CERTAIN / 64);
    continue_in(expander, rest);
}

static void expand_table_load(Expander *expander, MachineInstruction *load) {
    Register result = (Register)load->mc.operands[0].value;
    MachineInstruction *read = MACHINE_INSTRUCTION(expander->function, ARM_LDR_IMMEDIATE, definition_of(result),
                                                   use_of(result), immediate_operand(0));
    read->mc.attributes = ATTRIBUTE_INVARIANT | 2;
    read->location = load->location;
    load->mc.opcode = ARM_LOAD_RELATIVE;
    insert_machine_instruction(expander->block, load->next, read);
}

// Returns the next instruction to look at.
static MachineInstruction *expand(Expander *expander, MachineInstruction *instruction) {
    unsigned opcode = instruction->mc.opcode;
    expander->location = instruction->location;
    if (expander->function->target->vector_bits) {
        finish_vector_instruction(expander->function, expander->block, instruction);
        forget_effects(instruction);
    }
    if (opcode == ARM_LOAD_TABLE_ENTRY) expand_table_load(expander, instruction);
    if (opcode == ARM_ATOMIC_LOOP)
        expand_atomic_loop(expander, instruction);
    else if (expander->is_thumb1 && instruction->mc.condition && opcode != ARM_B)
        expand_conditional(expander, instruction);
    else
        return instruction->next;
    return expander->block->first;
}

void arm_expand_pseudos(MachineFunction *function) {
    Expander expander = {function, .is_thumb1 = arm_is_thumb1(arm_subtarget_of(function->target))};
    if (!function->needs_expansion && !expander.is_thumb1 && !function->target->vector_bits) return;
    uint32_t count = function->blocks.count;
    vector_reserve(function->arena, &expander.layout, count);
    for (uint32_t position = 0; position < count; position++) {
        continue_in(&expander, function->blocks.items[position]);
        for (MachineInstruction *instruction = expander.block->first; instruction;)
            instruction = expand(&expander, instruction);
    }
    if (expander.layout.count == count) return;
    function->blocks = expander.layout;
    refresh_machine_graph(function);
}

// The last pass. One backward walk over each block, knowing which flags are live, expands constants and frees the
// encoder to pick the short forms that set flags. It also fuses compares with zero into cbz and cbnz, which layout
// takes apart again if they do not reach, and puts conditional Thumb instructions in IT blocks.
#include "arch/arm/passes/constants.h"
#include "arch/arm/passes/liveness.h"
#include "arch/arm/passes/passes.h"

enum { COMPARE_SEARCH_LIMIT = 8, LONGEST_IT_BLOCK = 4 };

// The compare of a low register with zero that only `branch` needs, if the register still holds that value there.
static MachineInstruction *find_zero_compare(const MachineFunction *function, const MachineInstruction *branch) {
    RegisterMask written = 0;
    MachineInstruction *instruction = branch->previous;
    for (unsigned steps = 0; instruction && steps < COMPARE_SEARCH_LIMIT;
         steps++, instruction = instruction->previous) {
        if (instruction->mc.opcode == ARM_CMP_IMMEDIATE && !instruction->mc.condition) {
            Register reg = arm_operand(instruction, 0);
            bool fits = !arm_operand(instruction, 1) && arm_is_low_register(reg) && !(written & ARM_CORE_BIT(reg));
            return fits ? instruction : NULL;
        }
        ResourceEffects effects = arm_effects(function, instruction);
        if (effects.reads.flags || effects.writes.flags) return NULL;
        written |= effects.writes.registers;
    }
    return NULL;
}

static void fuse_zero_compare(MachineFunction *function, MachineBlock *block) {
    MachineInstruction *branch = block->last ? block->last->previous : NULL;
    if (!branch || branch->mc.opcode != ARM_B || (branch->mc.condition != ARM_EQ && branch->mc.condition != ARM_NE))
        return;
    MachineInstruction *compare = find_zero_compare(function, branch);
    if (!compare) return;
    MachineInstruction *fused = MACHINE_INSTRUCTION(function, branch->mc.condition == ARM_EQ ? ARM_CBZ : ARM_CBNZ,
                                                    compare->mc.operands[0], branch->mc.operands[0]);
    fused->location = branch->location;
    insert_machine_instruction(block, branch, fused);
    remove_machine_instruction(block, branch);
    remove_machine_instruction(block, compare);
}

// Within an IT block the short encodings keep the flags, and outside one they set them.
static void relax_flag_mode(MachineInstruction *instruction, unsigned live_flags) {
    const McInstruction *mc = &instruction->mc;
    McInstruction setting = *mc;
    setting.flag_mode = FLAGS_SET;
    if (arm_flags_written(&setting) & live_flags || mc->operands[0].value == ARM_PC) return;
    arm_set_flag_mode(instruction, mc->condition ? FLAGS_PRESERVE : FLAGS_ANY);
}

// Returns whether the block has a conditional instruction other than a branch.
static bool narrow_block(MachineFunction *function, MachineBlock *block, unsigned live_flags, bool is_thumb) {
    bool has_conditions = false;
    FOR_EACH_MACHINE_INSTRUCTION_REVERSE(instruction, block) {
        McInstruction *mc = &instruction->mc;
        ResourceEffects effects = arm_effects(function, instruction);
        has_conditions |= mc->condition && mc->opcode != ARM_B;
        if (mc->opcode == ARM_LOAD_CONSTANT || mc->opcode == ARM_LOAD_RELATIVE)
            arm_expand_constant(function, block, instruction, !(live_flags & FLAG_NZCV));
        else if (is_thumb && arm_info(instruction)->flags_settable)
            relax_flag_mode(instruction, live_flags);
        if (!mc->condition) live_flags &= instruction->call ? 0 : ~effects.writes.flags;
        live_flags |= effects.reads.flags;
    }
    return has_conditions;
}

static bool needs_it(const MachineInstruction *instruction) {
    return instruction && instruction->mc.condition && instruction->mc.opcode != ARM_B;
}

static bool starts_relative_address(const MachineFunction *function, const MachineInstruction *instruction) {
    return instruction->mc.opcode == ARM_LDR_LITERAL && function->constants.items[arm_operand(instruction, 1)].anchor;
}

// Returns the instruction after the block. Each instruction tests the flags as they are when it runs, so one that
// sets them need not end the block.
static MachineInstruction *form_it_block(MachineFunction *function, MachineBlock *block, MachineInstruction *first) {
    uint8_t conditions[LONGEST_IT_BLOCK];
    unsigned count = 0;
    ArmCondition condition = first->mc.condition;
    MachineInstruction *instruction = first;
    for (bool is_open = true; is_open && count < LONGEST_IT_BLOCK && needs_it(instruction);
         instruction = instruction->next) {
        if (instruction->mc.condition != condition && instruction->mc.condition != arm_invert_condition(condition))
            break;
        if (count == LONGEST_IT_BLOCK - 1 && starts_relative_address(function, instruction)) break;
        conditions[count++] = instruction->mc.condition;
        is_open = !arm_has_property(instruction, PROPERTY_BRANCH | PROPERTY_CALL | PROPERTY_RETURN);
    }
    MachineInstruction *it = MACHINE_INSTRUCTION(function, ARM_IT, immediate_operand((int32_t)condition),
                                                 immediate_operand(arm_it_mask(conditions, count)));
    it->location = first->location;
    insert_machine_instruction(block, first, it);
    return instruction;
}

void arm_narrow(MachineFunction *function) {
    const ArmSubtarget *subtarget = arm_subtarget_of(function->target);
    bool is_thumb = arm_is_thumb(subtarget);
    FOR_EACH_BLOCK_END(place, function) {
        MachineBlock *block = *place;
        unsigned live_flags = arm_live_out(block).flags;
        if (is_thumb && ARM_HAS(subtarget, V8M_BASELINE) && !live_flags) fuse_zero_compare(function, block);
        if (!narrow_block(function, block, live_flags, is_thumb) || !is_thumb) continue;
        for (MachineInstruction *instruction = block->first; instruction;)
            instruction = needs_it(instruction) ? form_it_block(function, block, instruction) : instruction->next;
    }
}

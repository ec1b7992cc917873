// What sharing code must know of instructions and cannot read from their bits. It is found while a function is
// finished, in one backward walk.
#include "arch/arm/emit/share.h"
#include "arch/arm/emit/unwind.h"
#include "arch/arm/passes/liveness.h"

// Special registers include the stack pointers, and those that choose which sp and lr are in use.
static bool accesses_special_register(unsigned opcode) {
    return opcode >= ARM_MRS_SPECIAL && opcode <= ARM_MSR_BANKED;
}

static unsigned own_traits(const MachineFunction *function, const MachineInstruction *instruction,
                           ResourceEffects effects) {
    const CallInfo *call = instruction->call;
    RegisterMask touched = effects.reads.registers | effects.writes.registers;
    if (instruction->mc.attributes & ATTRIBUTE_FRAME_SETUP || arm_has_property(instruction, PROPERTY_BRANCH) ||
        accesses_special_register(instruction->mc.opcode) ||
        (call && call->function_flags & (FUNCTION_RETURNS_TWICE | FUNCTION_NOMERGE)))
        return ITEM_IS_FIXED;
    if (arm_has_property(instruction, PROPERTY_RETURN)) return ITEM_LEAVES_FRAME;
    unsigned traits = effects.writes.registers & ARM_CORE_BIT(ARM_R7) ? ITEM_NEEDS_STACK : 0;
    if (!call) {
        bool leaves = touched & ARM_LR_UNIT || effects.writes.registers & ARM_SP_UNIT ||
                      instruction->mc.attributes & ATTRIBUTE_FRAME_TEARDOWN;
        return traits | (leaves ? ITEM_LEAVES_FRAME : 0) | (touched & ARM_SP_UNIT ? ITEM_NEEDS_STACK : 0);
    }
    return traits | ITEM_IS_CALL | (function->frame.outgoing_size ? ITEM_NEEDS_STACK : 0) |
           (effects.reads.registers & ARM_LR_UNIT ? ITEM_IS_FIXED : 0) |
           (arm_needs_unwind_table(function) ? ITEM_MAY_THROW : 0);
}

void arm_find_sharing_traits(const MachineFunction *function, const MachineBlock *block, unsigned block_traits) {
    Resources live = arm_live_out(block);
    for (MachineInstruction *instruction = block->last; instruction; instruction = step_backward(instruction)) {
        ResourceEffects effects = arm_effects(function, instruction);
        live = arm_live_before(instruction, effects, live);
        instruction->number = block_traits | own_traits(function, instruction, effects) |
                              (live.registers & ARM_LR_UNIT ? 0 : ITEM_LR_IS_DEAD) |
                              (live.flags || live.registers & ARM_CORE_BIT(ARM_R12) ? ITEM_SCRATCH_IS_LIVE : 0);
    }
}

bool arm_saves_only_lr(const MachineFunction *function) {
    const MachineInstruction *push = function->blocks.items[0]->first;
    if (!push || push->mc.opcode != ARM_PUSH || count_ones(arm_operand(push, 0)) != 2 ||
        !(arm_operand(push, 0) & ARM_LR_UNIT) || function->frame.pointer)
        return false;
    RegisterMask padding = arm_operand(push, 0) & ~ARM_LR_UNIT;
    FOR_EACH(block, &function->blocks)
        for (const MachineInstruction *instruction = (*block)->first; instruction;
             instruction = step_forward(instruction))
            if (instruction->mc.opcode != ARM_POP_RETURN &&
                arm_effects(function, instruction).writes.registers & padding)
                return false;
    return true;
}

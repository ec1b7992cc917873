// What instructions will cost, as far as that is known before narrowing and layout.
#pragma once

#include "arch/arm/passes/schedule/pipelines.h"

// In bytes, supposing that the flags are dead and that branches are short. A literal's own bytes are left out, since
// equal loads share them.
unsigned arm_estimated_size(const MachineFunction *function, const MachineInstruction *instruction);

// Whether the instruction is longer, or on Thumb-1 impossible, where the flags are live.
bool arm_needs_dead_flags(const MachineFunction *function, const MachineInstruction *instruction);

// The conditional branch of a block that ends in just that and a jump elsewhere, or null.
static inline MachineInstruction *arm_two_way_branch(const MachineFunction *function, const MachineBlock *block) {
    if (block->successors.count != 2 || block->last->mc.opcode != ARM_B) return NULL;
    MachineInstruction *branch = block->last->previous;
    return branch && branch->mc.opcode == ARM_B && !branch_target(function, branch->previous) ? branch : NULL;
}

// Whether a cbz or cbnz could stand for `compare` and `branch`, given a target that is near and ahead.
static inline bool arm_could_fuse(const ArmSubtarget *subtarget, const MachineInstruction *compare,
                                  const MachineInstruction *branch) {
    return compare && compare->mc.opcode == ARM_CMP_IMMEDIATE && !compare->mc.condition && !arm_operand(compare, 1) &&
           arm_is_low_register(arm_operand(compare, 0)) && arm_is_thumb(subtarget) &&
           ARM_HAS(subtarget, V8M_BASELINE) && branch->mc.opcode == ARM_B &&
           (branch->mc.condition == ARM_EQ || branch->mc.condition == ARM_NE);
}

// Whether there may be two of the instruction, or one for two equal ones.
static inline bool arm_may_be_copied(const MachineInstruction *instruction) {
    if (instruction->mc.attributes & ATTRIBUTE_FRAME_SETUP || instruction->mc.opcode == MACHINE_INLINE_ASSEMBLY)
        return false;
    const CallInfo *call = instruction->call;
    unsigned forbidding = FUNCTION_NOMERGE | FUNCTION_NODUPLICATE | FUNCTION_RETURNS_TWICE;
    return !call || (!call->landing_pad && !(call->function_flags & forbidding));
}

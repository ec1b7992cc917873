// Removes computations and plain loads whose results are not live, in one backward walk over each block.
#include "arch/arm/passes/liveness.h"
#include "arch/arm/passes/passes.h"

static bool is_removable(const MachineInstruction *instruction) {
    if (instruction->mc.opcode == ARM_LDR_IMMEDIATE) return instruction->mc.attributes & ATTRIBUTE_SPILL;
    return arm_is_computation(instruction);
}

// The frame pointer and reserved registers matter even where no instruction reads them.
void arm_remove_dead_instructions(MachineFunction *function) {
    RegisterMask always_live = arm_target(function->target)->reserved | arm_register_units[function->frame.pointer];
    for (uint32_t position = function->blocks.count; position--;) {
        MachineBlock *block = function->blocks.items[position];
        Resources live = arm_live_out(block);
        FOR_EACH_MACHINE_INSTRUCTION_REVERSE(instruction, block) {
            ResourceEffects effects = arm_effects(function, instruction);
            bool is_unused = !arm_resources_overlap(effects.writes, live) && !(effects.writes.registers & always_live);
            if (is_unused && (effects.writes.registers || effects.writes.flags) && is_removable(instruction))
                remove_machine_instruction(block, instruction);
            else
                live = arm_live_before(instruction, effects, live);
        }
        block->live_in = live.registers;
        block->live_flags = (uint8_t)live.flags;
    }
}

// Removes computations and plain loads whose results are not live, by a backward walk over each block whose summary
// leaves room for one.
#include "arch/arm/passes/liveness.h"
#include "arch/arm/passes/passes.h"

static bool is_removable(const MachineInstruction *instruction) {
    if (instruction->mc.opcode == ARM_LDR_IMMEDIATE) return instruction->mc.attributes & ATTRIBUTE_SPILL;
    // The lane flags may outlast inline assembly, or be read by it, where liveness takes them for lost.
    return arm_is_computation(instruction) && !(arm_info(instruction)->flags_written & FLAG_LANES);
}

// The frame pointer and reserved registers matter even where no instruction reads them.
static Resources remove_in_block(MachineFunction *function, MachineBlock *block, Resources live) {
    RegisterMask always_live = arm_target(function->target)->reserved | arm_register_units[function->frame.pointer];
    FOR_EACH_MACHINE_INSTRUCTION_REVERSE(instruction, block) {
        ResourceEffects effects = arm_effects(function, instruction);
        bool is_unused = !arm_resources_overlap(effects.writes, live) && !(effects.writes.registers & always_live);
        if (is_unused && (effects.writes.registers || effects.writes.flags) && is_removable(instruction))
            remove_machine_instruction(block, instruction);
        else
            live = arm_live_before(instruction, effects, live);
    }
    return live;
}

void arm_remove_dead_instructions(MachineFunction *function) {
    const BlockSummary *summaries = arm_find_liveness(function);
    if (function->goal == GOAL_NONE) return;
    for (uint32_t position = function->blocks.count; position--;) {
        MachineBlock *block = function->blocks.items[position];
        const BlockSummary *summary = &summaries[block->index];
        Resources out = arm_live_out(block);
        bool has_suspect = summary->has_waste || summary->unread & ~out.registers;
        arm_set_live_in(block, has_suspect ? remove_in_block(function, block, out) : arm_live_at_start(summary, out));
    }
}

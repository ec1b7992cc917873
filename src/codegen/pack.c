// Moves the instructions of a large function next to each other. Selection and allocation leave them scattered among
// those that they have dropped, so that each later pass would read several times as much memory as the code fills.
#include "codegen/flow.h"

// Up to here the code fits a processor's own cache as it is.
enum { LARGEST_UNPACKED = 16384 };

static MachineInstruction *relocate(MachineFunction *function, const MachineInstruction *old) {
    MachineInstruction *moved = copy_machine_instruction(function, old);
    if (old->call) moved->call = arena_copy(function->arena, old->call, sizeof *old->call);
    FOR_EACH(step, &function->frame.steps)
        if (step->instruction == old) step->instruction = moved;
    return moved;
}

// The order is the reverse, as after selection, for which walks fetch ahead. Debug bindings would lose their places.
void pack_instructions(MachineFunction *function) {
    if (function->instruction_bound <= LARGEST_UNPACKED || function->debug) return;
    function->instruction_bound = 0;
    for (uint32_t position = function->blocks.count; position--;) {
        MachineBlock *block = function->blocks.items[position];
        const MachineInstruction *old = block->last;
        block->first = block->last = NULL;
        for (; old; old = step_backward(old)) insert_machine_instruction(block, block->first, relocate(function, old));
    }
}

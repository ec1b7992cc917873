// Prices a finished function for trial compilation: its real bytes, from a layout of it alone, and its estimated
// cycles at the rate that its goal sets. The cost is that of the layout.
#include "arch/arm/emit/emit.h"
#include "arch/arm/emit/layout.h"
#include "arch/arm/passes/costs.h"
#include "codegen/flow.h"

static const float TAKEN_BRANCH_CYCLES = 2, HIGHEST_FREQUENCY = 64;

static float cycles_of_block(const MachineFunction *function, const MachineBlock *block, const MachineBlock *next) {
    float cycles = 0;
    for (const MachineInstruction *instruction = block->first; instruction; instruction = instruction->next)
        cycles += (float)arm_timing(function, instruction).cycles;
    const MachineBlock *last = branch_target(function, block->last);
    if (!last) return cycles;
    const MachineBlock *taken = branch_target(function, block->last->previous);
    if (last != next && (!taken || taken != next)) return cycles + TAKEN_BRANCH_CYCLES;
    return cycles - 1 + TAKEN_BRANCH_CYCLES * (1 - successor_chance(block, next));
}

// The padding of pools is left out, since it will differ in the final layout.
static uint32_t real_bytes(const MachineFunction *finished, Arena *scratch) {
    Layout layout = {scratch, &finished, 1};
    arm_lay_out(&layout);
    uint32_t bytes = 0;
    FOR_EACH(item, &layout.items) bytes += item->size;
    FOR_EACH(literal, &layout.literals) bytes += code_constant(finished->module, literal->constant)->size;
    return bytes;
}

float arm_price(const MachineFunction *function, const MachineFunction *finished) {
    float cycles = 0;
    MachineBlock **blocks = function->blocks.items;
    for (uint32_t position = 0; position < function->blocks.count; position++) {
        const MachineBlock *next = position + 1 < function->blocks.count ? blocks[position + 1] : NULL;
        cycles +=
            MIN(blocks[position]->frequency, HIGHEST_FREQUENCY) * cycles_of_block(function, blocks[position], next);
    }
    return (float)real_bytes(finished, function->scratch) + cycles * (function->goal == GOAL_SIZE ? 0.1F : 0.001F);
}

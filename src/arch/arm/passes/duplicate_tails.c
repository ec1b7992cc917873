// Tail duplication, once blocks are placed. A jump that remains becomes a copy of its target if that is short and
// does not run on into the next block: a return, or the test of a loop. The hotter the jump, the longer the copy may
// be; for size, it may be no longer than the jump. Where a block needs both a branch and a jump, the branch then gets
// the likelier way.
#include "arch/arm/passes/costs.h"
#include "arch/arm/passes/passes.h"
#include "ir/techniques.h"

enum { MOST_COPIED_EDGES = 256, SHORT_CONDITIONAL_REACH = 250, SHORT_JUMP_REACH = 2000 };

static unsigned byte_allowance(const MachineFunction *function, const MachineBlock *block) {
    unsigned jump_size = arm_is_thumb(arm_subtarget_of(function->target)) ? 2 : 4;
    if (function->goal == GOAL_MINIMUM_SIZE || !favours_speed(function, block)) return jump_size;
    if (function->goal == GOAL_SIZE) return jump_size * (block->frequency < 4 ? 1 : 3);
    return jump_size * (block->frequency < 1 ? 4 : block->frequency < 8 ? 8 : 20);
}

static bool has_more_instructions(const MachineBlock *block, unsigned count) {
    const MachineInstruction *instruction = block->first;
    for (; instruction && count; count--) instruction = instruction->next;
    return instruction;
}

static bool is_worth_copying(const MachineFunction *function, const MachineBlock *block, const MachineBlock *target,
                             const MachineBlock *after_target) {
    if (!target->last || target == block || jump_target(function, target) == after_target) return false;
    bool is_computed = target->last->mc.opcode == ARM_BX && target->successors.count <= MOST_COPIED_EDGES;
    if (target->successors.count && !is_computed && !jump_target(function, target) &&
        !arm_two_way_branch(function, target))
        return false;
    unsigned size = 0, allowance = byte_allowance(function, block);
    if (has_more_instructions(target, allowance / 2)) return false;
    for (const MachineInstruction *instruction = target->first; instruction; instruction = instruction->next)
        if (!arm_may_be_copied(instruction) || (size += arm_estimated_size(function, instruction)) > allowance)
            return false;
    return true;
}

static void replace_jump(MachineFunction *function, MachineBlock *block, const MachineBlock *target) {
    remove_machine_instruction(block, block->last);
    for (const MachineInstruction *instruction = target->first; instruction; instruction = instruction->next)
        insert_machine_instruction(block, NULL, copy_machine_instruction(function, instruction));
    copy_successors(function, block, target);
}

static uint32_t distance(const uint32_t *positions, const MachineBlock *from, const MachineBlock *to) {
    uint32_t start = positions[from->index], end = positions[to->index];
    return end > start ? end - start : start - end;
}

// For size, the conditional branch, whose reach is shorter, gets the nearer way.
static void orient_branch(const MachineFunction *function, const MachineBlock *block, const uint32_t *positions) {
    MachineInstruction *branch = arm_two_way_branch(function, block);
    if (!branch) return;
    const MachineBlock *taken = branch_target(function, branch), *other = branch_target(function, block->last);
    uint32_t next = positions[block->index] + 1;
    bool swaps = positions[taken->index] == next;
    if (!swaps && positions[other->index] != next)
        swaps = favours_speed(function, block) ? successor_chance(block, other) > 0.5F
                                               : distance(positions, block, other) < distance(positions, block, taken);
    if (!swaps) return;
    branch->mc.condition = (uint8_t)arm_invert_condition(branch->mc.condition);
    SWAP(branch->mc.operands[0], block->last->mc.operands[0]);
}

static void number_blocks(const MachineFunction *function, uint32_t *positions) {
    for (uint32_t position = 0; position < function->blocks.count; position++)
        positions[function->blocks.items[position]->index] = position;
}

void arm_duplicate_tails(MachineFunction *function) {
    if (function->blocks.count < 3) return;
    uint32_t *positions = NEW_UNINITIALIZED(function->scratch, uint32_t, function->blocks_by_index.count);
    number_blocks(function, positions);
    bool has_copied = false;
    FOR_EACH_BLOCK_END(place, function) {
        MachineBlock *block = *place, *target = jump_target(function, block);
        if (!target || positions[target->index] == positions[block->index] + 1) continue;
        uint32_t after = positions[target->index] + 1;
        if (!is_worth_copying(function, block, target, function->blocks.items[after % function->blocks.count]))
            continue;
        replace_jump(function, block, target);
        has_copied = true;
    }
    if (has_copied) {
        refresh_machine_graph(function);
        number_blocks(function, positions);
    }
    if (function->goal >= GOAL_SIZE && function->blocks.count > 8 &&
        uses_technique(function->module, TECHNIQUE_GATHER_BLOCKS) && arm_is_thumb(arm_subtarget_of(function->target))) {
        gather_blocks(function, (BranchReach){SHORT_CONDITIONAL_REACH, SHORT_JUMP_REACH, arm_estimated_size});
        number_blocks(function, positions);
    }
    FOR_EACH_BLOCK_END(block, function) orient_branch(function, *block, positions);
}

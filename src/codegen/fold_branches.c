// Tidies the graph that allocation and merging leave: empty blocks, branches whose ways have met, and straight runs
// of blocks. Linear in the blocks and edges.
#include "codegen/flow.h"

// Assembly that jumps names its targets in operands that are not touched here, so those blocks must stay.
static void pin_assembly_targets(const MachineFunction *function, const MachineBlock *block, bool *is_pinned) {
    if (block->successors.count < 2 ||
        (branch_target(function, block->last) && branch_target(function, block->last->previous)))
        return;
    for (const MachineInstruction *instruction = block->last; instruction; instruction = step_backward(instruction)) {
        if (instruction->mc.opcode != MACHINE_INLINE_ASSEMBLY) continue;
        FOR_EACH(edge, &block->successors) is_pinned[edge->target->index] = true;
        return;
    }
}

// By block index, where control really goes. A cycle of empty blocks keeps one of them.
static MachineBlock **find_destinations(const MachineFunction *function, const bool *is_pinned, bool *any_differs) {
    MachineBlock **destinations = NEW_ARRAY(function->scratch, MachineBlock *, function->blocks_by_index.count);
    MachineBlock **path = NEW_UNINITIALIZED(function->scratch, MachineBlock *, function->blocks.count);
    FOR_EACH(start, &function->blocks) {
        uint32_t length = 0;
        MachineBlock *block = *start;
        while (!destinations[block->index]) {
            destinations[block->index] = block;
            bool only_jumps = block->first == block->last && jump_target(function, block);
            if (!only_jumps || is_pinned[block->index] || is_entered_otherwise(function, block)) break;
            path[length++] = block;
            block = jump_target(function, block);
        }
        *any_differs |= length != 0;
        while (length) destinations[path[--length]->index] = destinations[block->index];
    }
    return destinations;
}

static bool has_detour(const MachineBlock *block, MachineBlock *const *destinations) {
    bool any_differs = false;
    FOR_EACH(edge, &block->successors) any_differs |= destinations[edge->target->index] != edge->target;
    return any_differs;
}

// `edge_places` says, by block index, where the latest block to have an edge to it keeps that edge.
static void redirect_block(const MachineFunction *function, MachineBlock *block, MachineBlock *const *destinations,
                           uint32_t *edge_places) {
    uint32_t kept = 0;
    FOR_EACH(edge, &block->successors) {
        MachineBlock *target = destinations[edge->target->index];
        uint32_t *place = &edge_places[target->index];
        if (*place < kept && block->successors.items[*place].target == target) {
            block->successors.items[*place].probability += edge->probability;
        } else {
            *place = kept;
            block->successors.items[kept++] = (MachineEdge){target, edge->probability};
        }
    }
    block->successors.count = kept;

    for (MachineInstruction *branch = block->last; branch_target(function, branch); branch = branch->previous)
        branch->mc.operands[branch->mc.operand_count - 1] =
            block_operand(destinations[branch_target(function, branch)->index]);
    MachineBlock *last = branch_target(function, block->last);
    while (last && branch_target(function, block->last->previous) == last)
        remove_machine_instruction(block, block->last->previous);
}

// Returns whether the block has taken in any other.
static bool absorb_successors(MachineFunction *function, MachineBlock *block, const bool *is_pinned,
                              const uint32_t *entries) {
    bool has_absorbed = false;
    for (MachineBlock *next; (next = jump_target(function, block)); has_absorbed = true) {
        if (next == block || entries[next->index] != 1 || is_pinned[next->index] ||
            is_entered_otherwise(function, next) || branch_target(function, block->last->previous))
            break;
        remove_machine_instruction(block, block->last);
        move_machine_instructions(block, next, next->first);
        SWAP(block->successors, next->successors);
        next->successors.count = 0;
    }
    return has_absorbed;
}

// By block index, how many edges lead there from the blocks that are not bypassed.
static uint32_t *count_entries(const MachineFunction *function, MachineBlock *const *destinations) {
    uint32_t *entries = NEW_ARRAY(function->scratch, uint32_t, function->blocks_by_index.count);
    FOR_EACH(block, &function->blocks)
        FOR_EACH(edge, &(*block)->successors) entries[edge->target->index] += destinations[(*block)->index] == *block;
    return entries;
}

// Neither needs nor keeps the predecessor lists. Returns whether it has changed the graph.
static bool fold(MachineFunction *function) {
    uint32_t bound = function->blocks_by_index.count;
    bool *is_pinned = NEW_ARRAY(function->scratch, bool, bound), has_changed = false;
    if (function->has_assembly)
        FOR_EACH(block, &function->blocks) pin_assembly_targets(function, *block, is_pinned);
    MachineBlock **destinations = find_destinations(function, is_pinned, &has_changed);
    if (has_changed) {
        uint32_t *edge_places = NEW_ARRAY(function->scratch, uint32_t, bound);
        FOR_EACH(block, &function->blocks)
            if (has_detour(*block, destinations)) redirect_block(function, *block, destinations, edge_places);
        FOR_EACH(table, &function->jump_tables)
            FOR_EACH(target, &table->targets)
                if (destinations[(*target)->index]) *target = destinations[(*target)->index];
    }
    const uint32_t *entries = count_entries(function, destinations);
    FOR_EACH(block, &function->blocks)
        if (destinations[(*block)->index] == *block)
            has_changed |= absorb_successors(function, *block, is_pinned, entries);
    return has_changed;
}

void fold_branches(MachineFunction *function) {
    if (function->blocks.count > 1 && fold(function)) refresh_machine_graph(function);
}

void fold_and_refresh(MachineFunction *function) {
    fold(function);
    refresh_machine_graph(function);
}

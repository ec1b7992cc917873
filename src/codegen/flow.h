// Passes and edits on the control-flow graph of allocated code, where there are no phis.
#pragma once

#include "codegen/machine.h"

// Drops the blocks that cannot be reached, and makes the predecessor lists agree with the successor lists. The edits
// below leave that to this function, since changing predecessors one edge at a time is quadratic.
void refresh_machine_graph(MachineFunction *function);

// Moves the instructions from `first` to the end of `source` to the end of `destination`.
void move_machine_instructions(MachineBlock *destination, MachineBlock *source, MachineInstruction *first);

// Changes no code, but moves instructions in memory. See pack.c.
void pack_instructions(MachineFunction *function);

// The copy is in no block yet.
MachineInstruction *copy_machine_instruction(MachineFunction *function, const MachineInstruction *instruction);

// Whether two instructions of one function do the same.
bool machine_instructions_equal(const MachineFunction *function, const MachineInstruction *left,
                                const MachineInstruction *right);

// For when one instruction takes over from an equal one: it keeps the duties of both, and the facts that they share.
void merge_attributes(MachineInstruction *kept, const MachineInstruction *dropped);

// The block that a direct branch names, or null for any other instruction and for none.
static inline MachineBlock *branch_target(const MachineFunction *function, const MachineInstruction *instruction) {
    if (!instruction || instruction->call || !instruction->mc.operand_count) return NULL;
    Operand last = instruction->mc.operands[instruction->mc.operand_count - 1];
    return last.kind == OPERAND_BLOCK ? operand_block(function, last) : NULL;
}

// Gives `block` the successors of `model`, for when it has taken or copied its branches.
void copy_successors(MachineFunction *function, MachineBlock *block, const MachineBlock *model);

// Makes `target` the only successor of `block`.
void set_only_successor(MachineFunction *function, MachineBlock *block, MachineBlock *target);

// The block that `block` always jumps to, or null if it does anything else.
static inline MachineBlock *jump_target(const MachineFunction *function, const MachineBlock *block) {
    return block->successors.count == 1 ? branch_target(function, block->last) : NULL;
}

// Whether anything but a branch or a jump table leads to the block.
static inline bool is_entered_otherwise(const MachineFunction *function, const MachineBlock *block) {
    return block == function->blocks.items[0] || block->is_landing_pad || block->address_label;
}

// Whether the block runs often enough in a call, for the function's goal, that cycles there count for more than bytes.
static inline bool favours_speed(const MachineFunction *function, const MachineBlock *block) {
    return block->frequency >= (function->goal == GOAL_SPEED  ? (block->loop_depth ? 0.001F : 0.02F)
                                : function->goal == GOAL_SIZE ? 0.75F
                                                              : 20);
}

// The chance, from 0 to 1, that `block` goes to `target`.
float successor_chance(const MachineBlock *block, const MachineBlock *target);

// Sends branches past blocks that only jump, and joins each block to a predecessor that always goes to it alone.
// What is live at the start of the remaining blocks stays the same.
void fold_branches(MachineFunction *function);

// The same, for a graph that has been edited and awaits refresh_machine_graph.
void fold_and_refresh(MachineFunction *function);

// Orders the blocks so that branches can be left out. The branches themselves stay until the code is finished.
void place_blocks(MachineFunction *function);

// How far the short forms of branches reach, in bytes, and how large instructions will be.
typedef struct {
    uint32_t conditional, unconditional;
    unsigned (*size_of)(const MachineFunction *function, const MachineInstruction *instruction);
} BranchReach;

// Reorders placed blocks so that more branches are short. What fell through still does.
void gather_blocks(MachineFunction *function, BranchReach reach);

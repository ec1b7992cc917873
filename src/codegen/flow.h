// Passes and edits on the control-flow graph of allocated code, where there are no phis.
#pragma once

#include "codegen/machine.h"

// Makes the branches, jump tables and successor list of `block` name `target` in the place of `old`. Predecessor
// lists are left as they are, since editing them one edge at a time is quadratic: call refresh_machine_graph after.
void redirect_successor(MachineFunction *function, MachineBlock *block, MachineBlock *old, MachineBlock *target);

// Drops the blocks that cannot be reached, and makes the predecessor lists agree with the successor lists.
void refresh_machine_graph(MachineFunction *function);

// Moves the instructions from `first` to the end of `source` to the end of `destination`.
void move_machine_instructions(MachineBlock *destination, MachineBlock *source, MachineInstruction *first);

// The copy is in no block yet.
MachineInstruction *copy_machine_instruction(MachineFunction *function, const MachineInstruction *instruction);

// Whether two instructions of one function do the same.
bool machine_instructions_equal(const MachineFunction *function, const MachineInstruction *left,
                                const MachineInstruction *right);

// The block that a direct branch names, or null for any other instruction and for none.
static inline MachineBlock *branch_target(const MachineFunction *function, const MachineInstruction *instruction) {
    if (!instruction || instruction->call || !instruction->mc.operand_count) return NULL;
    Operand last = instruction->mc.operands[instruction->mc.operand_count - 1];
    return last.kind == OPERAND_BLOCK ? operand_block(function, last) : NULL;
}

static inline float edge_frequency(const MachineBlock *block, const MachineEdge *edge) {
    return block->frequency * (float)edge->probability / CERTAIN;
}

// The chance, from 0 to 1, that `block` goes to `target`.
float successor_chance(const MachineBlock *block, const MachineBlock *target);

// Orders the blocks so that branches can be left out. The branches themselves stay until the code is finished.
void place_blocks(MachineFunction *function);

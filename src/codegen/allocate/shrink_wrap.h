// Shrink-wrapping: the paths that leave a function early need not set up its frame.
//
// The frameless blocks are those that come before one block, where the prologue goes. No other block leads to them or
// to that block.
#pragma once

#include "codegen/allocate/allocate.h"

// Takes blocks whose `is_frameless` is set if they need no frame themselves, and keeps that mark on the most that can
// go without. Returns the block for the prologue: the entry, with no marks left, if too few paths would gain.
MachineBlock *find_prologue_block(MachineFunction *function);

// Likewise before allocation, taking calls and slots for all that needs a frame. A short block that returns is copied
// for the frameless paths to it. `stack_pointer` is the target's.
MachineBlock *prepare_shrink_wrapping(MachineFunction *function, const RegisterFile *file, Register stack_pointer,
                                      unsigned return_opcode);

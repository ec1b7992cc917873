// The passes that follow frame lowering, and the hooks that check and print machine code. docs/late-passes.md gives
// their order and what each may rely on.
#pragma once

#include "codegen/machine.h"

// Required, and first: tidies the graph, and settles which registers the function may change.
void arm_prepare_late_passes(MachineFunction *function);

// Removes moves, constants, reloads and compares whose result is in place already.
void arm_reuse_values(MachineFunction *function);

// Required: sets live_in and live_flags of every block, which the passes after it keep true, or larger. In optimized
// code it removes the computations that are not live.
void arm_remove_dead_instructions(MachineFunction *function);

// Keeps one copy of what several blocks end with, or what both successors of a branch start with.
void arm_merge_tails(MachineFunction *function);

// Joins neighbouring loads or stores into ldrd, strd, ldm and stm.
void arm_join_accesses(MachineFunction *function);

// Folds steps of base registers into loads and stores.
void arm_update_bases(MachineFunction *function);

// Moves instructions past a branch, to the way that needs them.
void arm_sink_instructions(MachineFunction *function);

// For size, moves the few instructions between a branch and a join above the branch.
void arm_hoist_moves(MachineFunction *function);

// Replaces branches over short blocks with conditional instructions.
void arm_convert_ifs(MachineFunction *function);

// After placement: replaces a jump with a copy of the short block that it goes to.
void arm_duplicate_tails(MachineFunction *function);

// After placement: removes or shortens compares, and moves them past what they would keep from being short.
void arm_improve_compares(MachineFunction *function);

// Orders the instructions of each block to hide latencies.
void arm_schedule(MachineFunction *function);

// Required, and last: expands constants, lets instructions whose flags are dead take short encodings, and forms cbz
// and IT blocks.
void arm_narrow(MachineFunction *function);

// Backend.verify and Backend.print.
void arm_verify(MachineFunction *function);
void arm_print(const MachineFunction *function, Buffer *output);

// The part of arm_verify that follows code with a frame. Every function goes through it, after the last pass.
// Trusting the blocks' liveness is quicker, and if that is wrong can hide only a read of a destroyed register.
void arm_verify_flow(const MachineFunction *function, bool trusts_liveness);

// Reports a bug in Thimble that shows in `instruction`.
_Noreturn void arm_fail_on(const MachineFunction *function, const MachineInstruction *instruction, const char *fault);

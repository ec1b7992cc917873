// The passes that follow frame lowering, and the hooks that check and print machine code. docs/late-passes.md gives
// their order and what each may rely on.
#pragma once

#include "codegen/machine.h"

// Required, and first: removes the markers of earlier stages and finds what is live, which all the others keep valid.
void arm_prepare_late_passes(MachineFunction *function);

// Required, and last: expands constants, lets instructions whose flags are dead take short encodings, and forms cbz
// and IT blocks.
void arm_narrow(MachineFunction *function);

// Backend.verify and Backend.print.
void arm_verify(MachineFunction *function);
void arm_print(const MachineFunction *function, Buffer *output);

// The part of arm_verify that follows code with a frame. Every function goes through it, after the last pass.
void arm_verify_flow(const MachineFunction *function);

// Reports a bug in Thimble that shows in `instruction`.
_Noreturn void arm_fail_on(const MachineFunction *function, const MachineInstruction *instruction, const char *fault);

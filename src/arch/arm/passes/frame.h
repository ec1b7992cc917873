// The passes that give ARM code its registers and its stack frame.
#pragma once

#include "codegen/machine.h"

// Moves instructions within their blocks so that fewer values are live at once.
void arm_reduce_pressure(MachineFunction *function);

// Sets aside the registers that the frame needs, and allocates the rest.
void arm_allocate_registers(MachineFunction *function);

// For minimum size, calls much-called functions through the callee-saved registers that are left.
void arm_shorten_calls(MachineFunction *function);

// Lays out the frame, adds the prologue and the epilogues, and turns copies and frame slots into real instructions and
// operands. Sets the function's clobbers.
void arm_lower_frame(MachineFunction *function);

// The instructions that put a constant in a core register.
#pragma once

#include "codegen/machine.h"

// Replaces a LOAD_CONSTANT or LOAD_RELATIVE with real instructions, which keep the flags unless they are all dead.
void arm_expand_constant(MachineFunction *function, MachineBlock *block, MachineInstruction *load, bool are_flags_dead);

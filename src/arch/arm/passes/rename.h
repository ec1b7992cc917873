// Renaming of short-lived registers, which frees the scheduler from dependences that only reuse has made.
#pragma once

#include "arch/arm/passes/liveness.h"

void arm_rename_registers(const MachineFunction *function, MachineBlock *block);

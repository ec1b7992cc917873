// What the rest of the ARM back end calls in lowering.
#pragma once

#include "codegen/backend.h"

// Backend.runtime_routine, Backend.combine_vectors and Backend.select.
RuntimeRoutine arm_runtime_routine(const Target *target, Opcode opcode, unsigned detail, Type result, Type operand);
bool arm_combine_vectors(Function *function);
MachineFunction *arm_select(Function *function);

// The pass that follows frame lowering and expands what selection has left whole for the allocator's sake.
void arm_expand_pseudos(MachineFunction *function);

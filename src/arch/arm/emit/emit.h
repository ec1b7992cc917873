// The hooks that turn machine IR into an object or assembly text.
#pragma once

#include "codegen/backend.h"

// Backend.finish and Backend.emit.
MachineFunction *arm_finish(MachineFunction *function, const TargetOptions *options, OutputKind kind, Arena *arena);
float arm_price(const MachineFunction *function, const MachineFunction *finished);
void arm_emit(Module *module, const Target *target, const TargetOptions *options, OutputKind kind,
              SparseBuffer *output);

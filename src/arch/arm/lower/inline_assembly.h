// The text of inline assembly, once its operands have registers.
#pragma once

#include "arch/arm/isa/printer.h"
#include "codegen/machine.h"

// Appends the text with its operands filled in. `owner` prints those that are expressions or blocks.
void arm_expand_inline_assembly(const MachineFunction *function, const MachineInstruction *assembly,
                                const OperandPrinter *owner, Buffer *out);

// The text of inline assembly, once its operands have registers.
#pragma once

#include "arch/arm/isa/printer.h"
#include "codegen/machine.h"

// Where the operand that the text names by number is among the instruction's.
typedef struct {
    uint32_t position;
    bool is_pair;   // the next operand is its upper word
    bool is_memory; // the operand is its address
    bool is_number; // there is no operand, since one could not hold all 64 bits
    int64_t number;
} AssemblyArgument;

// The text of `call` with each reference to one of `arguments` turned into one to a single operand.
String resolve_assembly_text(const Function *function, Value call, String text, const AssemblyArgument *arguments,
                             uint32_t count);

// Appends the text with its operands filled in. `owner` prints those that are expressions or blocks.
void arm_expand_inline_assembly(const MachineFunction *function, const MachineInstruction *assembly,
                                const OperandPrinter *owner, Buffer *out);

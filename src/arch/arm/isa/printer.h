// Writes instructions in unified GNU syntax, such that assembling the text gives the encoder's bytes again.
#pragma once

#include "arch/arm/isa/encoder.h"

// Writes the operands that only their owner understands: expressions, blocks, literals, slots and virtual registers.
// A '#' that belongs before the operand has been written already.
typedef struct {
    void (*print)(const void *context, Buffer *out, Operand operand);
    const void *context;
} OperandPrinter;

// Appends the mnemonic, a tab and the operands, with no indentation or newline. An instruction that has no encoding
// is printed too, in its opcode's general syntax, so this also serves for dumps.
void arm_print_instruction(Buffer *out, const ArmSubtarget *subtarget, const McInstruction *instruction,
                           const OperandPrinter *owner);

// The same, for an encoding that has been chosen already.
void arm_print_encoded(Buffer *out, const McInstruction *instruction, ArmEncoded encoded, const OperandPrinter *owner);

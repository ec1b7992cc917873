// Turns instructions into bits. The narrowest encoding that fits the operands, the processor, the flag mode and the
// hints is chosen. The work is done by generated code, in some nanoseconds for an instruction.
//
// A label or address may be an expression, block or literal operand. Its field is then left zero, its range is not
// checked, and the result names a fixup: test that with arm_fixup_reaches, and set HINT_WIDE if it falls short.
#pragma once

#include "arch/arm/isa/opcodes.h"

typedef struct {
    uint32_t bits;     // of a 32-bit Thumb instruction, the first halfword is the upper one
    uint16_t encoding; // the row of the table
    uint8_t size;      // 2 or 4; 0 if there is no encoding
    uint8_t fixup;     // an ArmFixupKind, or FIXUP_NONE
} ArmEncoded;

ArmEncoded arm_encode(const ArmSubtarget *subtarget, const McInstruction *instruction);

// 2 or 4; 0 if there is no encoding, as for a pseudo-instruction or a virtual register.
unsigned arm_instruction_size(const ArmSubtarget *subtarget, const McInstruction *instruction);

// Whether the opcode has any encoding for this processor and instruction set.
bool arm_has_opcode(const ArmSubtarget *subtarget, unsigned opcode);

// Whether the chosen encoding is the flag-setting form, which FLAGS_ANY leaves open.
bool arm_encoded_sets_flags(ArmEncoded encoded, const McInstruction *instruction);

// Writes the instruction's bytes at `code`.
static inline void arm_store_instruction(char *code, uint32_t bits, unsigned size, bool is_thumb) {
    if (is_thumb && size == 4) bits = rotate_right(bits, 16);
    code[0] = (char)bits;
    code[1] = (char)(bits >> 8);
    if (size == 2) return;
    code[2] = (char)(bits >> 16);
    code[3] = (char)(bits >> 24);
}

// Fills `size` bytes with instructions that do nothing, after zero bytes if the size is odd.
void arm_store_padding(const ArmSubtarget *subtarget, char *code, uint32_t size);

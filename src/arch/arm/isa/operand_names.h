// The operands that assembly writes as words: barrier options and system registers. Printing and parsing share them.
#pragma once

#include "arch/arm/isa/opcodes.h"

// The name of an operand of this type, or null if it has none.
const char *arm_operand_name(ArmOperandType type, int32_t value);

// Case does not matter. Returns -1 for an unknown name.
int32_t arm_named_operand(ArmOperandType type, String name);

// Indexed by ArmShiftKind.
extern const char arm_shift_names[5][4];

// The letters of an ARM_TYPE_INTERRUPTS, and the fields of an ARM_TYPE_STATUS_WRITE, from bit 0 up.
#define ARM_INTERRUPT_LETTERS "fia"
#define ARM_STATUS_LETTERS "cxsf"

// In an operand of status type: spsr rather than cpsr.
enum { ARM_STATUS_WRITE_SAVED = 16 };

// In an ARM_TYPE_SPECIAL_WRITE: which parts of the program status are written.
enum { ARM_SPECIAL_WRITE_LANES = 0x100, ARM_SPECIAL_WRITE_FLAGS = 0x200 };

// ARM's opcodes and the meaning of their operands. The opcodes come from the files in table/, which list the operands
// of each; docs/instruction-table.md explains the notation.
#pragma once

#include "arch/arm/isa/registers.h"
#include "arch/arm/isa/subtarget.h"
#include "arm_opcodes.h"
#include "mc/opcode_info.h"

// One more than the hardware's code, so that a zeroed instruction is unconditional.
typedef enum {
    ARM_ALWAYS,
    ARM_EQ,
    ARM_NE,
    ARM_HS,
    ARM_LO,
    ARM_MI,
    ARM_PL,
    ARM_VS,
    ARM_VC,
    ARM_HI,
    ARM_LS,
    ARM_GE,
    ARM_LT,
    ARM_GT,
    ARM_LE,
    ARM_CONDITION_COUNT,
} ArmCondition;

static inline ArmCondition arm_invert_condition(ArmCondition condition) {
    return (ArmCondition)(((condition - 1) ^ 1) + 1);
}

// The four bits that stand for `condition` in an instruction, and the reverse.
static inline uint32_t arm_condition_code(ArmCondition condition) {
    return condition ? condition - 1 : 14;
}

static inline ArmCondition arm_condition_from_code(uint32_t code) {
    return code >= 14 ? ARM_ALWAYS : (ArmCondition)(code + 1);
}

extern const char arm_condition_names[ARM_CONDITION_COUNT][3];

// The FLAG_ bits that each condition reads.
extern const uint8_t arm_condition_flags[ARM_CONDITION_COUNT];

// The second operand of ARM_IT, for one to four instructions with these conditions.
int32_t arm_it_mask(const uint8_t *conditions, unsigned count);

// How many instructions an ARM_IT with this mask governs, and the condition of each.
static inline unsigned arm_it_length(int32_t mask) {
    return 4 - count_trailing_zeros((uint32_t)mask);
}

ArmCondition arm_it_condition(ArmCondition first, int32_t mask, unsigned position);

typedef enum { ARM_SHIFT_LSL, ARM_SHIFT_LSR, ARM_SHIFT_ASR, ARM_SHIFT_ROR, ARM_SHIFT_RRX } ArmShiftKind;

// A shift operand. A left shift is its bare amount, so 0 is no shift. A shift by a register has the amount 0.
#define ARM_SHIFT(kind, amount) ((int32_t)(kind) << 8 | (int32_t)(amount))

// In the shift operand of an A32 memory access: the index is subtracted.
enum { ARM_INDEX_SUBTRACT = 1 << 12 };

// The offset written "#-0", which has an encoding of its own.
#define ARM_MINUS_ZERO INT32_MIN

static inline ArmShiftKind arm_shift_kind(int32_t shift) {
    return (ArmShiftKind)(shift >> 8 & 7);
}

static inline unsigned arm_shift_amount(int32_t shift) {
    return shift & 0xff;
}

// Operands of dmb, dsb and isb.
enum { ARM_BARRIER_ISHST = 10, ARM_BARRIER_ISH = 11, ARM_BARRIER_ST = 14, ARM_BARRIER_SY = 15 };

typedef enum {
    ARM_SCHEDULE_ALU,
    ARM_SCHEDULE_SHIFT,
    ARM_SCHEDULE_ALU_SHIFT,
    ARM_SCHEDULE_EXTEND,
    ARM_SCHEDULE_FIELD,
    ARM_SCHEDULE_MULTIPLY,
    ARM_SCHEDULE_MULTIPLY_LONG,
    ARM_SCHEDULE_DIVIDE,
    ARM_SCHEDULE_LOAD,
    ARM_SCHEDULE_STORE,
    ARM_SCHEDULE_LOAD_MULTIPLE,
    ARM_SCHEDULE_STORE_MULTIPLE,
    ARM_SCHEDULE_BRANCH,
    ARM_SCHEDULE_SYSTEM,
    ARM_SCHEDULE_FLOAT_MOVE,
    ARM_SCHEDULE_FLOAT_TRANSFER,
    ARM_SCHEDULE_FLOAT_ADD,
    ARM_SCHEDULE_FLOAT_MULTIPLY,
    ARM_SCHEDULE_FLOAT_MULTIPLY_ADD,
    ARM_SCHEDULE_FLOAT_DIVIDE,
    ARM_SCHEDULE_VECTOR,
    ARM_SCHEDULE_VECTOR_MULTIPLY,
    ARM_SCHEDULE_COUNT,
} ArmSchedule;

// How an operand is written in assembly.
typedef enum {
    ARM_TYPE_CORE,
    ARM_TYPE_BASE,  // a core register that may be sp
    ARM_TYPE_INDEX, // a core register whose sign is in the shift operand after it
    ARM_TYPE_SINGLE,
    ARM_TYPE_DOUBLE,
    ARM_TYPE_QUAD,
    ARM_TYPE_SCALAR16,
    ARM_TYPE_SCALAR32,
    ARM_TYPE_LIST,
    ARM_TYPE_SINGLE_LIST,
    ARM_TYPE_DOUBLE_LIST,
    ARM_TYPE_ALL_LANES_LIST, // {d0[], d1[]}
    ARM_TYPE_LANE_LIST,      // {d0[1], d1[1]}, whose lane is the next operand
    ARM_TYPE_IMMEDIATE,
    ARM_TYPE_OFFSET,    // an immediate that may be ARM_MINUS_ZERO
    ARM_TYPE_NUMBER,    // an immediate with no '#'
    ARM_TYPE_FLOAT,     // the bits of a float, whatever the instruction's precision
    ARM_TYPE_BYTE_MASK, // a 64-bit constant, with one bit for each byte
    ARM_TYPE_SHIFT,
    ARM_TYPE_SHIFT_KIND,
    ARM_TYPE_TARGET,  // a label; as an immediate, its distance from the pc as the instruction reads it
    ARM_TYPE_LITERAL, // likewise, but written [pc, #distance]
    ARM_TYPE_CONDITION,
    ARM_TYPE_IT_MASK,
    ARM_TYPE_BARRIER,
    ARM_TYPE_INTERRUPTS,
    ARM_TYPE_ENDIANNESS,
    ARM_TYPE_COPROCESSOR,
    ARM_TYPE_COPROCESSOR_REGISTER,
    ARM_TYPE_SPECIAL_READ,  // an M-profile special register
    ARM_TYPE_SPECIAL_WRITE, // likewise, with the two mask bits at bit 8
    ARM_TYPE_STATUS_READ,   // cpsr or spsr
    ARM_TYPE_STATUS_WRITE,  // likewise, with fields
    ARM_TYPE_BANKED,
    ARM_TYPE_FLOAT_SYSTEM,
} ArmOperandType;

// Indexed by opcode. The entries below FIRST_TARGET_OPCODE are zero.
extern const OpcodeInfo arm_opcode_info[ARM_OPCODE_COUNT];

// Such as "ADD_IMMEDIATE".
const char *arm_opcode_name(unsigned opcode);

// The FLAG_ bits that an instruction reads, and those that it may write.
static inline unsigned arm_flags_read(const McInstruction *instruction) {
    return arm_opcode_info[instruction->opcode].flags_read | arm_condition_flags[instruction->condition];
}

static inline unsigned arm_flags_written(const McInstruction *instruction) {
    const OpcodeInfo *info = &arm_opcode_info[instruction->opcode];
    unsigned flags = info->flags_written | (instruction->flag_mode == FLAGS_PRESERVE ? 0 : info->flags_settable);
    if (info->properties & PROPERTY_IMMEDIATE_CARRY &&
        (uint32_t)instruction->operands[info->operand_count - 1].value < 256)
        flags &= ~(unsigned)FLAG_C;
    return flags;
}

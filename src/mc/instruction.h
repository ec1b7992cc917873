// One machine instruction, in the form that the assembler, the disassembler and the machine IR share.
#pragma once

#include "base/common.h"

typedef enum {
    OPERAND_REGISTER,      // a register number; physical ones are below 256, and 0 is none
    OPERAND_IMMEDIATE,     // a number
    OPERAND_REGISTER_LIST, // a mask: bit N is register N of the operand's class
    OPERAND_EXPRESSION,    // the index of a symbol, addend and relocation specifier in a table of the owner
    OPERAND_BLOCK,         // this and the next two occur only during code generation
    OPERAND_FRAME_SLOT,
    OPERAND_LITERAL,
} OperandKind;

// `flags`, and the `detail` of a register, belong to code generation. The encoder ignores them.
typedef struct {
    uint8_t kind;
    uint8_t flags;
    uint16_t detail;
    int32_t value;
} Operand;

// What an instruction that has a flag-setting form does to the condition flags.
typedef enum {
    FLAGS_PRESERVE,
    FLAGS_SET,
    FLAGS_ANY, // they are dead, so the encoder may pick either form
} FlagMode;

enum {
    HINT_WIDE = 1,        // never the short encoding
    HINT_NARROW = 2,      // only the short encoding
    HINT_IN_IT_BLOCK = 4, // follows from a condition, except on a plain branch, which can hold its own
};

// Opcodes below this are target-independent pseudo-instructions.
enum { FIRST_TARGET_OPCODE = 32 };

typedef struct {
    uint16_t opcode;
    uint8_t condition; // 0 is always
    uint8_t flag_mode;
    uint8_t operand_count; // any beyond the opcode's own are ignored by the encoder
    uint8_t hints;
    uint16_t attributes; // belongs to code generation
    Operand *operands;   // definitions first
} McInstruction;

static inline Operand register_operand(uint32_t number) {
    return (Operand){.kind = OPERAND_REGISTER, .value = (int32_t)number};
}

static inline Operand immediate_operand(int32_t value) {
    return (Operand){.kind = OPERAND_IMMEDIATE, .value = value};
}

static inline Operand register_list_operand(uint32_t mask) {
    return (Operand){.kind = OPERAND_REGISTER_LIST, .value = (int32_t)mask};
}

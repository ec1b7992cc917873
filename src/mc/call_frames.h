// DWARF's call frame information, by which a debugger finds a function's caller. The compiler and the assembler add
// frames to an object, and mc_object_write puts them in .debug_frame.
#pragma once

#include "mc/object.h"

// The base, DWARF's canonical frame address, starts as the stack pointer. Registers go by DWARF's numbers.
typedef enum {
    FRAME_RULE_BASE,          // is the register plus `value`
    FRAME_RULE_BASE_REGISTER, // changes one of the two
    FRAME_RULE_BASE_OFFSET,
    FRAME_RULE_SAVED,       // the register is at the base plus `value`
    FRAME_RULE_IN_REGISTER, // it is in the register `value`
    FRAME_RULE_RESTORED,
    FRAME_RULE_UNDEFINED,
    FRAME_RULE_UNCHANGED,
    FRAME_RULE_REMEMBER, // pushes all rules
    FRAME_RULE_RECALL,
    FRAME_RULE_BYTE, // `value` is a byte of DWARF's own
} FrameRuleKind;

enum { FRAME_DATA_ALIGNMENT = -4 };

typedef struct {
    const McSymbol *label; // the rule holds from `offset` after it
    uint32_t offset;
    uint8_t kind;
    uint16_t number;
    int32_t value;
} FrameRule;

typedef struct CallFrame {
    const McSymbol *start, *end;
    uint16_t return_register;
    VECTOR(FrameRule) rules; // by address
} CallFrame;

// The caller adds the rules and sets the end.
CallFrame *mc_start_call_frame(McObject *object, const McSymbol *start);

void mc_write_call_frames(McObject *object);

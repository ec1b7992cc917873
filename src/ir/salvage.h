// Describes a value that has been erased in terms of one that remains, so that a debugger can still compute it.
#pragma once

#include "ir/function.h"

// An instruction with the opcode and operands that it had before any erasure. Only a function with debug records keeps
// that opcode, and it takes the place of the detail.
static inline Instruction former_instruction(const Function *function, Value value) {
    Instruction instruction = *instruction_of(function, value);
    if (instruction.opcode == OP_ERASED) instruction.opcode = instruction.detail;
    return instruction;
}

// Says that a value which was just erased equals `base` times `scale`, plus `offset`. It adds no constant to the
// function.
static inline void describe_erased_value(Function *function, Value value, Value base, uint32_t scale, uint32_t offset) {
    *instruction_of(function, value) =
        (Instruction){OP_ERASED, OP_FORWARD, .type = type_of(function, value), .operands = {base, {scale}, {offset}}};
}

// The record with its value resolved. If that was an erased cast or operation with a constant, the record names the
// operand instead, and its expression does the operation.
DebugRecord salvage_record(const Function *function, DebugRecord record);

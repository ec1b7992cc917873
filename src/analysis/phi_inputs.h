// Finds whether a phi has anything to choose from.
#pragma once

#include "ir/constant.h"

// Either may be none. Whether `defined` can stand for `undefined` too is the caller's to judge.
typedef struct {
    Value defined;
    Value undefined; // undef if any input is, or else poison
} PhiInputs;

// The inputs other than the phi itself. Both are none if two defined inputs differ.
static inline PhiInputs distinct_phi_inputs(const Function *function, Value phi) {
    PhiInputs inputs = {0};
    OperandSlots operands = operand_slots(function, instruction_of(function, phi));
    for (uint32_t position = 0; position < operands.count; position++) {
        Value input = resolve(function, operands.slots[position]);
        if (SAME(input, phi) || SAME(input, inputs.defined)) continue;
        if (is_undefined(function, input)) {
            if (opcode_of(function, inputs.undefined) != OP_UNDEF) inputs.undefined = input;
        } else if (inputs.defined.index) {
            return (PhiInputs){0};
        } else {
            inputs.defined = input;
        }
    }
    return inputs;
}

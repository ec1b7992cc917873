// The form in which the rule generator hands a rule's result to apply_rule.
#pragma once

#include "base/common.h"

enum { MOST_RULE_STEPS = 127 };

typedef enum {
    STEP_TYPE_ROOT,    // that of the instruction being replaced
    STEP_TYPE_VALUE,   // that of a matched value
    STEP_TYPE_DOUBLED, // an integer of twice its width
    STEP_TYPE_HALVED,
    STEP_TYPE_FIXED,
} StepType;

// One value of a result. The last is the result itself. After it come a zero byte and the rule's name.
typedef struct {
    uint8_t opcode;      // OP_FORWARD for a matched value, and OP_CONSTANT for any number
    uint8_t operands[3]; // earlier steps, from 1
    uint8_t type_source; // a StepType
    bool is_computed;    // `argument` is an index into the rule's numbers
    int16_t argument;    // a matched value's position, a constant, or the detail with the flags above it
    uint32_t type;       // a matched value's position, or the index of the lanes' type
} RuleStep;

// The form in which the rule generator hands a rule's result to apply_rule.
#pragma once

#include "base/common.h"

enum { MOST_RULE_STEPS = 127 };

// One value of a result. The last is the result itself, and a zeroed step follows it.
typedef struct {
    uint8_t opcode;      // OP_FORWARD for a matched value
    uint8_t type;        // an index into the rule's types
    uint8_t argument;    // into its matched values, or its numbers: a constant, or the detail with the flags above it
    uint8_t operands[3]; // earlier steps, from 1
} RuleStep;

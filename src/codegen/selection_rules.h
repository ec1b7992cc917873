// What code generated from `select` rules hands to a target. docs/rules.md describes the rules.
#pragma once

#include "analysis/rule_functions.h"

typedef enum {
    RULE_VALUE,         // the index of an IR value
    RULE_NUMBER,        // a typed number is zero-extended
    RULE_RESULT,        // the part of the root's result, from 0
    RULE_NEW_TEMPORARY, // the first mention of a temporary; a rule numbers its own from 0
    RULE_TEMPORARY,
} RuleOperandKind;

enum { MOST_RULE_TEMPORARIES = 16 };

typedef struct {
    RuleOperandKind kind;
    int64_t number;
} RuleOperand;

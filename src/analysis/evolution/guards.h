// Conditions as guards and trip counts both read them.
#pragma once

#include "analysis/evolution/evolution.h"

// Two conditions joined by `and` or `or`. `left` is none if the value is not of that form.
typedef struct {
    Value left, right;
    bool is_or;
    bool is_sequential; // a select: `right` matters only if `left` does not decide
} Junction;

Junction junction_of(const Function *function, Value condition);

// An operand of a comparison, as an integer, seen from `block`.
const Expression *compared_expression(Evolution *evolution, Value comparison, unsigned position, Block block);

// What a function's section asks of its code.
#pragma once

#include "ir/function.h"

// A function in a named section may run from RAM while flash is erased. So it gains no call to a library, and what
// can be done in line is, whatever the goal.
static inline bool avoids_library_calls(const Function *function) {
    return function->symbol->section.length;
}

// Lets threads work on functions side by side with results that do not depend on timing.
//
// A walk ranks functions, callees first, and threads take them in about that order. A function may look at the work
// done on those ranked below it, waiting if need be, and at no other. An edge to a higher rank is how a cycle is cut.
#pragma once

#include "base/tasks.h"
#include "ir/function.h"

// Whether the results of `other` (its body, inferred attributes, summary or machine code, as far as this walk makes
// them) may be read while compiling `function`. Waits for them if so.
static inline bool await_symbol(const Function *function, const Symbol *other) {
    Tasks *walk = function->module->walk;
    if (!walk) return true;
    if (!other->rank || other->rank >= function->symbol->rank) return false;
    await_task(walk, other->rank - 1);
    return true;
}

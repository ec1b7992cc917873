// The order of a bottom-up walk over the call graph.
#pragma once

#include "ir/function.h"

// Returns the functions that have bodies, each after those that it names, except where a cycle is cut. Sets their
// ranks to match.
SymbolVector rank_functions(Module *module, Arena *arena);

// During a walk: whether a compact body names a function of lower rank that is not finished.
bool has_unfinished_callee(const Function *body);

// Keeps each loop's Evolution from one pass to the next. A change to the graph drops them all, with the loops; a pass
// that changes an instruction must do so itself.
#pragma once

#include "analysis/evolution/evolution.h"

// The evolution with `loop` as its focus, in the function's arena.
Evolution *evolution_for(Function *function, const Loops *loops, const Loop *loop);

// Those that have been handed out stay readable.
static inline void forget_evolutions(const Function *function) {
    if (function->loops) function->loops->findings->generation++;
}

// Finds again all that the kept evolutions hold, and fails if any of it has gone stale.
void verify_evolutions(Function *function);

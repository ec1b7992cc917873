// Which loops are worth the time to work on. Only a large function at -O1 or -O2 leaves any out.
#pragma once

#include "analysis/loops.h"

// A wide outer loop spends its time in the loops within, and has no registers to spare.
static inline bool is_tuned_loop(const Function *function, const Loop *loop) {
    enum { WIDEST_OUTER_LOOP = 128 };
    return !loop->height || loop->blocks.count <= WIDEST_OUTER_LOOP || deserves_full_effort(function);
}

// The greatest height of a loop whose induction variables are worked on. An outer loop's own instructions take a share
// of the bytes, but next to none of the time.
static inline uint32_t tallest_counted_loop(const Function *function) {
    return optimizes_for_size(function) || function->level >= 3 ? 3 : 0;
}

// Whether to run the loop passes on a function that has loops.
bool deserves_loop_passes(Function *function);

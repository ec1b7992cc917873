// For open hash tables whose keys are mostly numbers that follow one another. Such keys get slots that follow one
// another too, which is what keeps a table quick once it has outgrown the caches.
#pragma once

#include "base/bits.h"

// A probe steps over a whole run of neighbours. The step is odd, so it reaches every slot of a table.
enum { NEIGHBOUR_RUN = 64, NEIGHBOUR_STEP = NEIGHBOUR_RUN + 1 };

static inline uint64_t hash_among_neighbours(uint64_t hash, uint64_t number) {
    return hash_mix(hash, number / NEIGHBOUR_RUN) + number % NEIGHBOUR_RUN;
}

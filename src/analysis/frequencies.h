// Estimates of how often each block runs and each edge is taken.
#pragma once

#include "analysis/loops.h"

typedef struct {
    float *blocks;         // by block: runs for each call, so the entry has 1; 0 only if unreachable
    uint32_t *first_edges; // by block: where its edges start in `probabilities`
    float *probabilities;
    bool *is_cold; // by block: it surely leads to `unreachable`, a cold call or unwinding
} Frequencies;

// Follows edge weights where they are known, and heuristics elsewhere. The result lives in `arena`.
Frequencies estimate_frequencies(Function *function, Arena *arena);

static inline float block_frequency(const Frequencies *frequencies, Block block) {
    return frequencies->blocks[block.index];
}

// The chance that a reachable block goes to its successor at `position`.
static inline float edge_probability(const Frequencies *frequencies, Block block, uint32_t position) {
    return frequencies->probabilities[frequencies->first_edges[block.index] + position];
}

// Finds the repeated runs of a sequence of tokens that are worth keeping once.
#pragma once

#include "base/vector.h"

// Token 0 is part of no run.
typedef struct {
    const uint32_t *tokens;
    uint32_t count;
    uint32_t token_bound;
    uint32_t longest;
    void *context;

    // The bytes saved by sharing the run of `length` tokens between the places `starts`, which do not overlap and
    // increase. It may first drop places from `starts` that cannot take part, and reduce `*count`.
    int32_t (*saving)(void *context, uint32_t *starts, uint32_t *count, uint32_t length);

    // Called with what `saving` left, for each run that is chosen. No two chosen places overlap.
    void (*share)(void *context, const uint32_t *starts, uint32_t count, uint32_t length);
} RepeatSearch;

void share_repeats(const RepeatSearch *search, Arena *scratch);

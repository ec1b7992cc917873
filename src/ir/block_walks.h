// Walks over a list of blocks. In a huge function whose blocks are not numbered in that order, as after a switch is
// lowered, a plain walk would wait for memory several times at each block. These ask for later blocks in good time.
#pragma once

#include "ir/function.h"

// `direction` is 1 or -1. A block is asked for first, and some steps later what it points to.
static ALWAYS_INLINE void fetch_blocks_beyond(const Function *function, const BlockVector *list, const Block *place,
                                              ptrdiff_t direction) {
    enum { FEWEST_BLOCKS = 4096, AHEAD = 24 };
    if (list->count < FEWEST_BLOCKS || (size_t)(place - list->items + 2 * AHEAD * direction) >= list->count) return;
    const BasicBlock *far = block_at(function, place[2 * AHEAD * direction]);
    const BasicBlock *near = block_at(function, place[AHEAD * direction]);
    __builtin_prefetch(&far->first);
    __builtin_prefetch(&far->is_erased);
    __builtin_prefetch(near->predecessors.items);
    __builtin_prefetch(near->successors.items);
    __builtin_prefetch(instruction_of(function, near->first));
    __builtin_prefetch(instruction_of(function, near->last));
    __builtin_prefetch(&function->placements[near->first.index]);
}

// As with FOR_EACH, `block` is a pointer into the list, which must not be empty.
#define FOR_EACH_LISTED_BLOCK(block, function, list)                                                                   \
    for (const Block *block = (list)->items, *end_##block = block + (list)->count; block != end_##block;               \
         fetch_blocks_beyond(function, list, block++, 1))

#define FOR_EACH_LISTED_BLOCK_REVERSE(block, function, list)                                                           \
    for (const Block *block = (list)->items + (list)->count; block != (list)->items && (block--, true);                \
         fetch_blocks_beyond(function, list, block, -1))

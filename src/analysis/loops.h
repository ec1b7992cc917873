// Natural loops and their nesting. A cycle with several entries is no loop here.
#pragma once

#include "ir/dominators.h"

typedef struct Loop {
    Block header;
    const struct Loop *parent;
    uint32_t index;     // in Loops.all
    uint32_t depth;     // 1 for an outermost loop
    uint32_t height;    // 0 for an innermost loop
    uint32_t start;     // the header's position in Loops.order
    BlockVector blocks; // a slice of Loops.order: the header first, nested loops included
} Loop;

// What passes add to the loops as they go, and lose with them.
typedef struct {
    bool is_canonical;                 // see opt/loop/canonicalize.h
    struct KeptEvolution **evolutions; // by loop; see evolution/cache.h
    uint32_t generation;               // older evolutions are forgotten
} LoopFindings;

typedef struct Loops {
    VECTOR(Loop) all;       // each before the loop that holds it
    BlockVector order;      // the reachable blocks in a reverse postorder that keeps every loop together
    uint32_t block_count;   // blocks made since belong to no loop
    uint32_t *positions;    // by block, in `order`; UINT32_MAX if unreachable
    const Loop **innermost; // by block
    bool is_irreducible;    // some cycle is not a natural loop
    LoopFindings *findings;
} Loops;

// Cached until the graph changes. An earlier result stays readable, and describes the graph as it was.
const Loops *loops_of(Function *function);

// The innermost loop that holds `block`, or null.
static inline const Loop *loop_of(const Loops *loops, Block block) {
    return block.index < loops->block_count ? loops->innermost[block.index] : NULL;
}

static inline uint32_t loop_depth(const Loops *loops, Block block) {
    const Loop *loop = loop_of(loops, block);
    return loop ? loop->depth : 0;
}

// Whether one run of the function may pass through `block` twice.
static inline bool may_repeat(const Loops *loops, Block block) {
    return loops->is_irreducible || loop_of(loops, block);
}

static inline bool is_loop_header(const Loops *loops, Block block) {
    const Loop *loop = loop_of(loops, block);
    return loop && SAME(loop->header, block);
}

// False for NO_BLOCK, so constants and arguments are in no loop.
static inline bool loop_contains(const Loops *loops, const Loop *loop, Block block) {
    return block.index < loops->block_count && loops->positions[block.index] - loop->start < loop->blocks.count;
}

// The header's only predecessor outside the loop, if it has no other successor; or else none.
Block loop_preheader(const Function *function, const Loops *loops, const Loop *loop);

// The header's only predecessor inside the loop, or none.
Block loop_latch(const Function *function, const Loops *loops, const Loop *loop);

// Whether `block` has a successor outside the loop.
bool exits_loop(const Function *function, const Loops *loops, const Loop *loop, Block block);

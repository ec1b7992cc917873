// A walk down the dominator tree for passes that keep scoped state. In a reducible graph it reaches each block after
// all its predecessors but for back edges.
#pragma once

#include "ir/dominators.h"

// The block at that position of the preorder, counted from 0; or none past its end.
static inline Block block_in_preorder(const Dominators *dominators, uint32_t position) {
    return position < dominators->preorder.count ? dominators->preorder.items[position] : NO_BLOCK;
}

// The first block in preorder after all that `block` dominates, or none.
static inline Block next_after_subtree(const Dominators *dominators, Block block) {
    const DominatorNode *node = &dominators->nodes[block.index];
    return block_in_preorder(dominators, node->enter - 1 + node->size);
}

// The block after `block` in preorder, or none. A pass that keeps a stack by depth needs no hook for leaving a block.
static inline Block next_in_preorder(const Dominators *dominators, Block block) {
    return block_in_preorder(dominators, dominators->nodes[block.index].enter);
}

#define FOR_EACH_BLOCK_IN_PREORDER(block, dominators)                                                                  \
    for (Block block = (dominators)->order.items[0]; block.index; block = next_in_preorder(dominators, block))

// Where each edge sits among its target's predecessors, which spares a search for each edge into a wide join.
typedef struct {
    Block target;
    uint32_t position;
} Arrival;

typedef VECTOR(Arrival) ArrivalVector;

typedef struct {
    uint32_t *starts; // by block, and one more
    Arrival *items;
} Arrivals;

// A snapshot in the function's scratch arena.
Arrivals find_arrivals(const Function *function);

// The edges out of `block`, in the order of their targets' indices.
static inline ArrivalVector arrivals_from(const Arrivals *arrivals, Block block) {
    uint32_t count = arrivals->starts[block.index + 1] - arrivals->starts[block.index];
    return (ArrivalVector){arrivals->items + arrivals->starts[block.index], count, count};
}

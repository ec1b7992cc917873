// Reverse postorder and the dominator tree. They sit beside the IR because its verifier needs them.
#pragma once

#include "ir/function.h"

typedef struct {
    uint32_t order;       // the position in reverse postorder, from 1; 0 if unreachable
    Block parent;         // the immediate dominator
    uint32_t depth;       // 0 for the entry
    uint32_t enter, size; // the subtree is the blocks whose `enter` lies in [enter, enter + size)
} DominatorNode;

typedef struct Dominators {
    BlockVector order;               // the reachable blocks in reverse postorder
    const bool *is_back_edge_target; // by block: an edge comes from it or from later in that order
    // The rest is zero while a function caches the order alone.
    BlockVector preorder; // the same blocks by `enter`; children come in reverse postorder
    DominatorNode *nodes; // by block index
    BlockVector headers;  // the blocks that dominate one of their predecessors, in reverse postorder
    bool is_irreducible;  // some cycle has several entries
} Dominators;

// The reachable blocks, each before its successors but for back edges. A branch's true side tends to come first.
// The result may be the cached order, so it must not be changed.
BlockVector reverse_postorder(const Function *function, Arena *arena);

// The same, cached until the graph changes.
BlockVector block_order(Function *function);

// By block: whether an edge goes back to it in that order, as one does to each loop's header.
const bool *back_edge_targets(Function *function);

static inline bool has_dominator_tree(const Function *function) {
    return function->dominators && function->dominators->nodes;
}

// Cached until the graph changes. An earlier result stays readable, and describes the graph as it was.
const Dominators *dominators_of(Function *function);

static inline bool is_reachable(const Dominators *dominators, Block block) {
    return dominators->nodes[block.index].order != 0;
}

static inline Block immediate_dominator(const Dominators *dominators, Block block) {
    return dominators->nodes[block.index].parent;
}

// A reachable block dominates itself. Nothing dominates an unreachable one.
static inline bool dominates(const Dominators *dominators, Block above, Block below) {
    const DominatorNode *node = &dominators->nodes[above.index];
    return dominators->nodes[below.index].enter - node->enter < node->size;
}

Block common_dominator(const Dominators *dominators, Block a, Block b);

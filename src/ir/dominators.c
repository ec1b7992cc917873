// Dominators in the manner of Cooper, Harvey and Kennedy: in reverse postorder, a block's parent is the nearest common
// ancestor of its earlier predecessors. One sweep settles a reducible graph. Where a cycle has several entries, the
// edges that go back may lift their targets, and the sweep is repeated. A climb leaves a shortcut, so that many edges
// out of one long chain do not each climb all of it.
#include "ir/dominators.h"

BlockVector reverse_postorder(const Function *function, Arena *arena) {
    typedef struct {
        const Edge *edges;
        uint32_t edges_left;
        Block block;
    } Frame;
    uint32_t bound = function->blocks.count;
    Block *end = NEW_UNINITIALIZED(arena, Block, bound) + bound, *start = end;
    bool *is_seen = NEW_ARRAY(function->scratch, bool, bound);
    Frame *bottom = NEW_UNINITIALIZED(function->scratch, Frame, bound), *stack = bottom;
    const BasicBlock *blocks = function->blocks.items, *entry = block_at(function, function->entry);
    Frame top = {entry->successors.items, entry->successors.count, function->entry};
    is_seen[top.block.index] = true;
    for (;;) {
        while (top.edges_left) {
            Block next = top.edges[--top.edges_left].target;
            if (is_seen[next.index]) continue;
            is_seen[next.index] = true;
            *stack++ = top;
            top = (Frame){blocks[next.index].successors.items, blocks[next.index].successors.count, next};
        }
        *--start = top.block;
        if (stack == bottom) return (BlockVector){start, (uint32_t)(end - start), (uint32_t)(end - start)};
        top = *--stack;
    }
}

static inline Block nearest_common_ancestor(DominatorNode *nodes, Block a, Block b) {
    if (nodes[a.index].order < nodes[b.index].order) SWAP(a, b);
    Block *shortcut = &nodes[a.index].shortcut;
    if (SAME(a, b)) return a;
    do {
        const DominatorNode *node = &nodes[a.index];
        uint32_t goal = nodes[b.index].order;
        a = nodes[node->shortcut.index].order >= goal ? node->shortcut : node->parent;
        if (nodes[a.index].order < goal) SWAP(a, b);
    } while (!SAME(a, b));
    return *shortcut = a;
}

// The parent from an earlier sweep counts as one more predecessor. Returns the blocks that have later predecessors, or
// unreachable ones.
static BlockVector find_parents(const Function *function, Dominators *dominators) {
    DominatorNode *nodes = dominators->nodes;
    const BasicBlock *blocks = function->blocks.items;
    BlockVector order = dominators->order, targets = {0};
    nodes[function->entry.index] = (DominatorNode){.order = 1, .enter = 1, .size = 1};
    for (uint32_t position = 1; position < order.count; position++) {
        Block block = order.items[position], parent = nodes[block.index].parent;
        const BlockVector *sources = &blocks[block.index].predecessors;
        if (sources->count == 1) {
            parent = sources->items[0];
        } else {
            bool is_target = false;
            FOR_EACH(from, sources) {
                if (nodes[from->index].order - 1 >= position)
                    is_target = true;
                else
                    parent = parent.index ? nearest_common_ancestor(nodes, parent, *from) : *from;
            }
            if (is_target) vector_push(function->arena, &targets, block);
        }
        nodes[block.index] = (DominatorNode){position + 1, parent, .size = 1};
    }
    return targets;
}

// A dominator precedes the blocks below it, so one sweep backward sizes the subtrees, and one forward places them.
static void number_subtrees(Dominators *dominators) {
    DominatorNode *nodes = dominators->nodes;
    const Block *entry = dominators->order.items, *end = entry + dominators->order.count;
    for (const Block *block = end; --block != entry;) {
        DominatorNode *node = &nodes[block->index], *parent = &nodes[node->parent.index];
        node->next_sibling = parent->first_child;
        parent->first_child = *block;
        node->enter = parent->size;
        parent->size += node->size;
    }
    for (const Block *block = entry; ++block != end;) {
        DominatorNode *node = &nodes[block->index], *parent = &nodes[node->parent.index];
        node->enter += parent->enter;
        node->depth = parent->depth + 1;
    }
}

// Keeps the targets that head loops, and lifts the others above the edges that go back to them. Returns whether any
// rose.
static bool check_back_edges(const Function *function, Dominators *dominators, BlockVector targets) {
    DominatorNode *nodes = dominators->nodes;
    bool has_risen = false;
    Block *end = targets.items + targets.count, *headers = end;
    while (targets.count) {
        Block target = vector_pop(&targets);
        DominatorNode *node = &nodes[target.index];
        bool is_header = false;
        FOR_EACH(from, &block_at(function, target)->predecessors) {
            if (nodes[from->index].order < node->order) continue;
            Block above = dominates(dominators, target, *from) ? target : common_dominator(dominators, *from, target);
            *(SAME(above, target) ? &is_header : &dominators->is_irreducible) = true;
            if (nodes[above.index].order >= nodes[node->parent.index].order) continue;
            node->parent = above;
            has_risen = true;
        }
        if (is_header) *--headers = target;
    }
    dominators->headers = (BlockVector){headers, (uint32_t)(end - headers)};
    return has_risen;
}

const Dominators *dominators_of(Function *function) {
    if (function->dominators) return function->dominators;
    Dominators *dominators = NEW(function->arena, Dominators);
    dominators->nodes = NEW_ARRAY(function->arena, DominatorNode, function->blocks.count);
    dominators->order = reverse_postorder(function, function->arena);
    BlockVector targets;
    do {
        targets = find_parents(function, dominators);
        number_subtrees(dominators);
    } while (targets.count && check_back_edges(function, dominators, targets));
    return function->dominators = dominators;
}

Block common_dominator(const Dominators *dominators, Block a, Block b) {
    while (a.index && !dominates(dominators, a, b)) a = immediate_dominator(dominators, a);
    return a;
}

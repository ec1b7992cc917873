// Where every cycle is a natural loop, a block's immediate dominator is the nearest common ancestor of the predecessors
// that come before it, so one sweep finds them all. Other graphs, and those in which that sweep climbs too far, take
// the semi-NCA algorithm of Georgiadis and Tarjan: semidominators as in Lengauer and Tarjan, with path compression,
// then each immediate dominator as a nearest common ancestor. Close to linear, with no recursion.
#include "ir/dominators.h"

enum { CLIMBS_PER_BLOCK = 16 };

// A depth-first search. Preorder numbers start at 1.
typedef struct {
    BlockVector reverse_postorder;
    bool *is_target;   // by block: an edge goes back to it
    uint32_t *numbers; // by block
    Block *blocks;     // by number
    uint32_t *parents; // by number
} Search;

static ALWAYS_INLINE Search search_depth_first(const Function *function, Arena *arena, bool finds_tree) {
    typedef struct {
        const Edge *edges;
        uint32_t edges_left;
        Block block;
    } Frame;
    Arena *scratch = function->scratch;
    uint32_t bound = function->blocks.count, count = 1;
    Block *end = NEW_UNINITIALIZED(arena, Block, bound) + bound, *start = end;
    Search search = {.is_target = NEW_ARRAY(arena, bool, bound),
                     .numbers = NEW_ARRAY(scratch, uint32_t, bound),
                     .blocks = NEW_UNINITIALIZED(scratch, Block, bound),
                     .parents = NEW_UNINITIALIZED(scratch, uint32_t, bound)};
    bool *is_finished = NEW_ARRAY(scratch, bool, bound);
    Frame *bottom = NEW_UNINITIALIZED(scratch, Frame, bound), *stack = bottom;
    const BasicBlock *blocks = function->blocks.items, *entry = block_at(function, function->entry);
    Frame top = {entry->successors.items, entry->successors.count, function->entry};
    search.numbers[top.block.index] = 1;
    search.blocks[1] = top.block;
    for (;; top = *--stack) {
        while (top.edges_left) {
            Block next = top.edges[--top.edges_left].target;
            if (search.numbers[next.index]) {
                search.is_target[next.index] |= !is_finished[next.index];
                continue;
            }
            search.numbers[next.index] = ++count;
            if (finds_tree) {
                search.blocks[count] = next;
                search.parents[count] = search.numbers[top.block.index];
            }
            *stack++ = top;
            top = (Frame){blocks[next.index].successors.items, blocks[next.index].successors.count, next};
        }
        *--start = top.block;
        is_finished[top.block.index] = true;
        if (stack == bottom) break;
    }
    search.reverse_postorder = (BlockVector){start, count, count};
    return search;
}

static Dominators find_order_alone(const Function *function, Arena *arena) {
    Search search = search_depth_first(function, arena, false);
    return (Dominators){.order = search.reverse_postorder, .is_back_edge_target = search.is_target};
}

BlockVector reverse_postorder(const Function *function, Arena *arena) {
    return function->dominators ? function->dominators->order : find_order_alone(function, arena).order;
}

static const Dominators *cached_order(Function *function) {
    if (function->dominators) return function->dominators;
    Dominators order_alone = find_order_alone(function, function->arena);
    return function->dominators = arena_copy(function->arena, &order_alone, sizeof order_alone);
}

BlockVector block_order(Function *function) {
    return cached_order(function)->order;
}

const bool *back_edge_targets(Function *function) {
    return cached_order(function)->is_back_edge_target;
}

// Any graph.

// The blocks numbered above `current` are linked into a forest.
typedef struct {
    uint32_t *ancestors;
    uint32_t *lowest; // the lowest semidominator on the path up to the ancestor
    uint32_t *path;
} Forest;

static uint32_t lowest_semidominator(Forest *forest, uint32_t number, uint32_t current) {
    if (number <= current) return number;
    uint32_t length = 0;
    uint32_t top = number;
    for (; forest->ancestors[top] > current; top = forest->ancestors[top]) forest->path[length++] = top;
    while (length--) {
        uint32_t below = forest->path[length];
        forest->lowest[below] = MIN(forest->lowest[below], forest->lowest[top]);
        forest->ancestors[below] = forest->ancestors[top];
        top = below;
    }
    return forest->lowest[number];
}

// Turns the search's parents into immediate dominators. Only a join's can differ.
static void raise_parents(const Function *function, Search *search) {
    typedef struct {
        uint32_t number, semidominator;
    } Join;
    Arena *scratch = function->scratch;
    uint32_t count = search->reverse_postorder.count, *parents = search->parents;
    Join *first = NEW_UNINITIALIZED(scratch, Join, count), *join = first;
    Forest forest = {NEW_UNINITIALIZED(scratch, uint32_t, count + 1), NEW_UNINITIALIZED(scratch, uint32_t, count + 1),
                     NEW_UNINITIALIZED(scratch, uint32_t, count + 1)};
    for (uint32_t number = count; number > 1; number--) {
        uint32_t lowest = forest.ancestors[number] = parents[number];
        const BlockVector *sources = &block_at(function, search->blocks[number])->predecessors;
        if (sources->count > 1) {
            FOR_EACH(from, sources) {
                if (!search->numbers[from->index]) continue;
                uint32_t candidate = lowest_semidominator(&forest, search->numbers[from->index], number);
                lowest = MIN(lowest, candidate);
            }
            *join++ = (Join){number, lowest};
        }
        forest.lowest[number] = lowest;
    }
    while (join != first) {
        uint32_t *parent = &parents[(--join)->number];
        while (*parent > join->semidominator) *parent = parents[*parent];
    }
}

// From here on, `parents` maps a block's `order` to that of its immediate dominator.
static void find_parents_by_semidominators(const Function *function, const Dominators *dominators, uint32_t *parents) {
    Search search = search_depth_first(function, function->scratch, true);
    raise_parents(function, &search);
    const DominatorNode *nodes = dominators->nodes;
    for (uint32_t number = 2; number <= dominators->order.count; number++)
        parents[nodes[search.blocks[number].index].order] = nodes[search.blocks[search.parents[number]].index].order;
}

// Reducible graphs.

// The later of two blocks is no ancestor of the other, so it climbs.
static inline uint32_t common_ancestor(const uint32_t *parents, uint32_t a, uint32_t b, int64_t *budget) {
    for (; a != b; --*budget) {
        uint32_t later = MAX(a, b);
        a = MIN(a, b);
        b = parents[later];
    }
    return a;
}

// Heeds only the edges that go forward. Returns false if the budget runs out.
static bool find_parents_by_sweep(const Function *function, const Dominators *dominators, uint32_t *parents) {
    const DominatorNode *nodes = dominators->nodes;
    int64_t budget = (int64_t)dominators->order.count * CLIMBS_PER_BLOCK;
    for (uint32_t order = 2; order <= dominators->order.count; order++) {
        const BlockVector *sources = &block_at(function, dominators->order.items[order - 1])->predecessors;
        if (sources->count == 1) {
            parents[order] = nodes[sources->items[0].index].order;
            continue;
        }
        uint32_t parent = 0;
        FOR_EACH(from, sources) {
            uint32_t source = nodes[from->index].order;
            if (!source || source >= order) continue;
            parent = parent ? common_ancestor(parents, parent, source, &budget) : source;
            if (budget < 0) return false;
        }
        parents[order] = parent;
    }
    return true;
}

// The tree.

// A dominator precedes the blocks below it, so one sweep backward sizes the subtrees, and one forward places them.
static void build_tree(const Function *function, Dominators *dominators, const uint32_t *parents) {
    uint32_t count = dominators->order.count;
    uint32_t *sizes = NEW_ARRAY(function->scratch, uint32_t, count + 1);
    for (uint32_t order = count; order > 1; order--) sizes[parents[order]] += ++sizes[order];
    uint32_t *next_enters = NEW_UNINITIALIZED(function->scratch, uint32_t, count + 1); // of each block's next child
    DominatorNode *nodes = dominators->nodes;
    const Block *blocks = dominators->order.items;
    nodes[blocks[0].index] = (DominatorNode){1, .enter = 1, .size = count};
    dominators->preorder.items[0] = blocks[0];
    next_enters[1] = 2;
    for (uint32_t order = 2; order <= count; order++) {
        Block block = blocks[order - 1], parent = blocks[parents[order] - 1];
        uint32_t enter = next_enters[parents[order]];
        next_enters[parents[order]] += sizes[order];
        next_enters[order] = enter + 1;
        nodes[block.index] = (DominatorNode){order, parent, nodes[parent.index].depth + 1, enter, sizes[order]};
        dominators->preorder.items[enter - 1] = block;
    }
}

static void find_headers(const Function *function, Dominators *dominators, BlockVector targets) {
    dominators->headers.count = 0;
    FOR_EACH(target, &targets) {
        bool is_header = false;
        FOR_EACH(from, &block_at(function, *target)->predecessors)
            if (dominators->nodes[from->index].order >= dominators->nodes[target->index].order)
                *(dominates(dominators, *target, *from) ? &is_header : &dominators->is_irreducible) = true;
        if (is_header) vector_push(function->arena, &dominators->headers, *target);
    }
}

// Gives each block its `order`, and returns the targets of back edges.
static BlockVector number_blocks(const Function *function, const Dominators *dominators) {
    BlockVector targets = {NEW_UNINITIALIZED(function->scratch, Block, dominators->order.count)};
    uint32_t order = 0;
    FOR_EACH(block, &dominators->order) {
        dominators->nodes[block->index].order = ++order;
        targets.items[targets.count] = *block;
        targets.count += dominators->is_back_edge_target[block->index];
    }
    return targets;
}

// The sweep's tree is right if each edge that it ignored goes to a dominator in that tree.
static NEVER_INLINE const Dominators *find_dominators(Function *function) {
    Dominators *dominators = arena_copy(function->arena, cached_order(function), sizeof *dominators);
    uint32_t count = dominators->order.count;
    dominators->preorder = (BlockVector){NEW_UNINITIALIZED(function->arena, Block, count), count, count};
    dominators->nodes = NEW_ARRAY(function->arena, DominatorNode, function->blocks.count);
    BlockVector targets = number_blocks(function, dominators);
    uint32_t *parents = NEW_UNINITIALIZED(function->scratch, uint32_t, count + 1);
    if (find_parents_by_sweep(function, dominators, parents)) {
        build_tree(function, dominators, parents);
        find_headers(function, dominators, targets);
        if (!dominators->is_irreducible) return dominators;
    }
    find_parents_by_semidominators(function, dominators, parents);
    build_tree(function, dominators, parents);
    find_headers(function, dominators, targets);
    return dominators;
}

const Dominators *dominators_of(Function *function) {
    if (!has_dominator_tree(function)) function->dominators = find_dominators(function);
    return function->dominators;
}

Block common_dominator(const Dominators *dominators, Block a, Block b) {
    while (a.index && !dominates(dominators, a, b)) a = immediate_dominator(dominators, a);
    return a;
}

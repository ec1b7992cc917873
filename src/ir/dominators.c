// Dominators by the semi-NCA algorithm of Georgiadis and Tarjan: semidominators as in Lengauer and Tarjan, with path
// compression, then each immediate dominator as a nearest common ancestor. Close to linear, with no recursion.
#include "ir/dominators.h"

// A depth-first search. Preorder numbers start at 1.
typedef struct {
    BlockVector reverse_postorder;
    BlockVector targets; // of the edges that go back, in postorder
    bool *is_target;     // the same, by block
    uint32_t *numbers;   // by block
    Block *blocks;       // by number
    uint32_t *parents;   // by number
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
        if (finds_tree && search.is_target[top.block.index]) vector_push(scratch, &search.targets, top.block);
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
static void find_immediate_dominators(const Function *function, Search *search) {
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

// A dominator precedes the blocks below it, so one sweep backward sizes the subtrees, and one forward places them.
static void build_tree(Dominators *dominators, const Search *search) {
    DominatorNode *nodes = dominators->nodes;
    const Block *order = dominators->order.items;
    for (uint32_t position = dominators->order.count - 1; position; position--) {
        Block block = order[position];
        DominatorNode *node = &nodes[block.index];
        node->order = position + 1;
        node->parent = search->blocks[search->parents[search->numbers[block.index]]];
        DominatorNode *parent = &nodes[node->parent.index];
        node->next_sibling = parent->first_child;
        parent->first_child = block;
        node->enter = parent->size + 1;
        parent->size += ++node->size;
    }
    DominatorNode *root = &nodes[order[0].index];
    root->order = root->enter = 1;
    root->size++;
    for (uint32_t position = 1; position < dominators->order.count; position++) {
        DominatorNode *node = &nodes[order[position].index], *parent = &nodes[node->parent.index];
        node->enter += parent->enter;
        node->depth = parent->depth + 1;
    }
}

static void find_headers(const Function *function, Dominators *dominators, BlockVector targets) {
    while (targets.count) {
        Block target = vector_pop(&targets);
        bool is_header = false;
        FOR_EACH(from, &block_at(function, target)->predecessors)
            if (dominators->nodes[from->index].order >= dominators->nodes[target.index].order)
                *(dominates(dominators, target, *from) ? &is_header : &dominators->is_irreducible) = true;
        if (is_header) vector_push(function->arena, &dominators->headers, target);
    }
}

const Dominators *dominators_of(Function *function) {
    if (has_dominator_tree(function)) return function->dominators;
    Dominators *dominators = NEW(function->arena, Dominators);
    dominators->nodes = NEW_ARRAY(function->arena, DominatorNode, function->blocks.count);
    Search search = search_depth_first(function, function->arena, true);
    dominators->order = search.reverse_postorder;
    dominators->is_back_edge_target = search.is_target;
    find_immediate_dominators(function, &search);
    build_tree(dominators, &search);
    find_headers(function, dominators, search.targets);
    return function->dominators = dominators;
}

Block common_dominator(const Dominators *dominators, Block a, Block b) {
    while (a.index && !dominates(dominators, a, b)) a = immediate_dominator(dominators, a);
    return a;
}

// Dominators by the semi-NCA algorithm of Georgiadis and Tarjan: semidominators as in Lengauer and Tarjan, with path
// compression, then each immediate dominator as a nearest common ancestor. Close to linear, with no recursion.
#include "ir/dominators.h"

// A depth-first search. Preorder numbers start at 1.
typedef struct {
    BlockVector reverse_postorder;
    uint32_t *numbers; // by block
    Block *blocks;     // by number
    uint32_t *parents; // by number
} Search;

static Search search_depth_first(const Function *function, Arena *result_arena, Arena *scratch) {
    typedef struct {
        Block block;
        uint32_t successors_left;
    } Frame;
    uint32_t bound = function->blocks.count;
    Block *order = NEW_UNINITIALIZED(result_arena, Block, bound);
    Search search = {.numbers = NEW_ARRAY(scratch, uint32_t, bound),
                     .blocks = NEW_UNINITIALIZED(scratch, Block, bound),
                     .parents = NEW_UNINITIALIZED(scratch, uint32_t, bound)};
    Frame *stack = NEW_UNINITIALIZED(scratch, Frame, bound);
    uint32_t count = 1;
    uint32_t depth = 0;
    uint32_t start = bound;
    search.numbers[function->entry.index] = 1;
    search.blocks[1] = function->entry;
    search.parents[1] = 0;
    stack[depth++] = (Frame){function->entry, successor_count(function, function->entry)};
    while (depth) {
        Frame *top = &stack[depth - 1];
        if (!top->successors_left) {
            order[--start] = stack[--depth].block;
            continue;
        }
        Block next = successor(function, top->block, --top->successors_left);
        if (search.numbers[next.index]) continue;
        search.numbers[next.index] = ++count;
        search.blocks[count] = next;
        search.parents[count] = search.numbers[top->block.index];
        stack[depth++] = (Frame){next, successor_count(function, next)};
    }
    search.reverse_postorder = (BlockVector){order + start, count, count};
    return search;
}

BlockVector reverse_postorder(const Function *function, Arena *arena) {
    return search_depth_first(function, arena, arena).reverse_postorder;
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

// Turns the search's parents into immediate dominators.
static void find_immediate_dominators(const Function *function, Search *search) {
    Arena *scratch = function->scratch;
    uint32_t count = search->reverse_postorder.count;
    uint32_t *semidominators = NEW_UNINITIALIZED(scratch, uint32_t, count + 1);
    Forest forest = {NEW_UNINITIALIZED(scratch, uint32_t, count + 1), NEW_UNINITIALIZED(scratch, uint32_t, count + 1),
                     NEW_UNINITIALIZED(scratch, uint32_t, count + 1)};
    for (uint32_t number = count; number > 1; number--) {
        uint32_t lowest = search->parents[number];
        FOR_EACH(from, &block_at(function, search->blocks[number])->predecessors) {
            if (!search->numbers[from->index]) continue;
            uint32_t candidate = lowest_semidominator(&forest, search->numbers[from->index], number);
            lowest = MIN(lowest, candidate);
        }
        semidominators[number] = forest.lowest[number] = lowest;
        forest.ancestors[number] = search->parents[number];
    }
    for (uint32_t number = 2; number <= count; number++)
        while (search->parents[number] > semidominators[number])
            search->parents[number] = search->parents[search->parents[number]];
}

// A dominator precedes the blocks below it in reverse postorder, so two sweeps size and number the subtrees.
static void build_tree(Dominators *dominators, const Search *search) {
    DominatorNode *nodes = dominators->nodes;
    for (uint32_t position = dominators->order.count; position--;) {
        Block block = dominators->order.items[position];
        DominatorNode *node = &nodes[block.index];
        node->order = position + 1;
        node->leave++;
        if (!position) break;
        node->parent = search->blocks[search->parents[search->numbers[block.index]]];
        DominatorNode *parent = &nodes[node->parent.index];
        node->next_sibling = parent->first_child;
        parent->first_child = block;
        parent->leave += node->leave;
    }
    nodes[dominators->order.items[0].index].enter = 1;
    FOR_EACH(block, &dominators->order) {
        DominatorNode *node = &nodes[block->index];
        node->leave += node->enter;
        uint32_t next = node->enter + 1;
        for (Block child = node->first_child; child.index; child = nodes[child.index].next_sibling) {
            nodes[child.index].depth = node->depth + 1;
            nodes[child.index].enter = next;
            next += nodes[child.index].leave;
        }
    }
}

const Dominators *dominators_of(Function *function) {
    if (function->dominators) return function->dominators;
    Dominators *dominators = NEW(function->arena, Dominators);
    dominators->nodes = NEW_ARRAY(function->arena, DominatorNode, function->blocks.count);
    Search search = search_depth_first(function, function->arena, function->scratch);
    dominators->order = search.reverse_postorder;
    find_immediate_dominators(function, &search);
    build_tree(dominators, &search);
    return function->dominators = dominators;
}

Block common_dominator(const Dominators *dominators, Block a, Block b) {
    while (a.index && !dominates(dominators, a, b)) a = immediate_dominator(dominators, a);
    return a;
}

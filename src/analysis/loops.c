// Finds natural loops, inner ones first, by walking back from each back edge to its header and stepping over the
// loops found before with a union-find forest. Close to linear at any depth of nesting.
#include "analysis/loops.h"

typedef struct {
    const Function *function;
    const Dominators *dominators;
    Loops *loops;
    uint32_t *outermost; // by loop: a link toward the outermost loop found so far that holds it
    BlockVector pending;
} Finder;

// In reverse postorder. Also notes any retreating edge that is no back edge.
static BlockVector find_headers(const Function *function, const Dominators *dominators, Loops *loops) {
    BlockVector headers = {0};
    FOR_EACH(block, &dominators->order) {
        bool is_header = false;
        FOR_EACH(from, &block_at(function, *block)->predecessors) {
            if (dominators->nodes[from->index].order < dominators->nodes[block->index].order) continue;
            *(dominates(dominators, *block, *from) ? &is_header : &loops->is_irreducible) = true;
        }
        if (is_header) vector_push(function->scratch, &headers, *block);
    }
    return headers;
}

static Loop *outermost_loop(Finder *finder, const Loop *loop) {
    uint32_t *links = finder->outermost;
    uint32_t index = loop->index;
    while (links[index] != index) index = links[index] = links[links[index]];
    return &finder->loops->all.items[index];
}

static void push_predecessors(Finder *finder, Block block, Block header) {
    FOR_EACH(from, &block_at(finder->function, block)->predecessors)
        if (dominates(finder->dominators, header, *from))
            vector_push(finder->function->scratch, &finder->pending, *from);
}

static void find_loop_at(Finder *finder, Block header) {
    push_predecessors(finder, header, header);

    Loops *loops = finder->loops;
    uint32_t index = loops->all.count++;
    Loop *loop = &loops->all.items[index];
    *loop = (Loop){.header = header, .index = index, .blocks.capacity = 1};
    finder->outermost[index] = index;
    loops->innermost[header.index] = loop;
    while (finder->pending.count) {
        Block block = vector_pop(&finder->pending);
        if (loops->innermost[block.index]) {
            Loop *inner = outermost_loop(finder, loops->innermost[block.index]);
            if (inner == loop) continue;
            inner->parent = loop;
            finder->outermost[inner->index] = index;
            loop->height = MAX(loop->height, inner->height + 1);
            loop->blocks.capacity += inner->blocks.capacity;
            block = inner->header;
        } else {
            loops->innermost[block.index] = loop;
            loop->blocks.capacity++;
        }
        push_predecessors(finder, block, header);
    }
}

// Takes the next `count` places in the loop that holds them, or with a null loop in the function.
static uint32_t take_places(Loops *loops, const Loop *holder, uint32_t count) {
    BlockVector *blocks = holder ? &loops->all.items[holder->index].blocks : &loops->order;
    blocks->count += count;
    return (holder ? holder->start : 0) + blocks->count - count;
}

// A loop takes the room for all its blocks when reverse postorder reaches its header.
static void order_blocks(Loops *loops, const Dominators *dominators) {
    FOR_EACH(block, &dominators->order) {
        const Loop *holder = loop_of(loops, *block);
        if (is_loop_header(loops, *block)) {
            Loop *loop = &loops->all.items[holder->index];
            loop->depth = loop->parent ? loop->parent->depth + 1 : 1;
            loop->start = take_places(loops, loop->parent, loop->blocks.capacity);
            loop->blocks.items = loops->order.items + loop->start;
        }
        uint32_t position = take_places(loops, holder, 1);
        loops->positions[block->index] = position;
        loops->order.items[position] = *block;
    }
}

const Loops *loops_of(Function *function) {
    if (function->loops) return function->loops;
    const Dominators *dominators = dominators_of(function);
    Arena *arena = function->arena;
    Loops *loops = NEW(arena, Loops);
    BlockVector headers = find_headers(function, dominators, loops);
    vector_reserve(arena, &loops->all, headers.count);
    vector_reserve(arena, &loops->order, dominators->order.count);
    loops->evolutions = NEW(arena, EvolutionCache);
    loops->block_count = function->blocks.count;
    loops->innermost = NEW_ARRAY(arena, const Loop *, loops->block_count);
    loops->positions = NEW_UNINITIALIZED(arena, uint32_t, loops->block_count);
    memset(loops->positions, 0xff, loops->block_count * sizeof *loops->positions);
    Finder finder = {function, dominators, loops, NEW_UNINITIALIZED(function->scratch, uint32_t, headers.count)};
    while (headers.count) find_loop_at(&finder, vector_pop(&headers));
    order_blocks(loops, dominators);
    return function->loops = loops;
}

static Block only_predecessor(const Function *function, const Loops *loops, const Loop *loop, bool is_inside) {
    Block found = NO_BLOCK;
    FOR_EACH(from, &block_at(function, loop->header)->predecessors) {
        if (loop_contains(loops, loop, *from) != is_inside) continue;
        if (found.index) return NO_BLOCK;
        found = *from;
    }
    return found;
}

Block loop_preheader(const Function *function, const Loops *loops, const Loop *loop) {
    Block block = only_predecessor(function, loops, loop, false);
    return block.index && opcode_of(function, terminator_of(function, block)) == OP_JUMP ? block : NO_BLOCK;
}

Block loop_latch(const Function *function, const Loops *loops, const Loop *loop) {
    return only_predecessor(function, loops, loop, true);
}

bool exits_loop(const Function *function, const Loops *loops, const Loop *loop, Block block) {
    FOR_EACH(edge, &block_at(function, block)->successors)
        if (!loop_contains(loops, loop, edge->target)) return true;
    return false;
}

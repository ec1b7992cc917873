// Finds natural loops, inner ones first, by walking back from each back edge to its header and stepping over the
// loops found before with a union-find forest. Close to linear at any depth of nesting.
#include "analysis/loops.h"

typedef struct {
    const Function *function;
    const Dominators *dominators;
    Loops *loops;
    uint32_t *outermost; // by loop: a link toward the outermost loop found so far that holds it
    Block *pending;      // the top of a stack of blocks whose predecessors are still to be added
} Finder;

static Loop *outermost_loop(Finder *finder, const Loop *loop) {
    uint32_t *links = finder->outermost;
    uint32_t index = loop->index;
    while (links[index] != index) index = links[index] = links[links[index]];
    return &finder->loops->all.items[index];
}

static inline void add_block(Finder *finder, Loop *loop, Block block) {
    const Loop **innermost = &finder->loops->innermost[block.index];
    if (*innermost == loop) return;
    if (!*innermost) {
        if (!is_reachable(finder->dominators, block)) return;
        *innermost = loop;
        loop->blocks.capacity++;
        *finder->pending++ = block;
        return;
    }
    Loop *inner = outermost_loop(finder, *innermost);
    if (inner == loop) return;
    inner->parent = loop;
    finder->outermost[inner->index] = loop->index;
    loop->height = MAX(loop->height, inner->height + 1);
    loop->blocks.capacity += inner->blocks.capacity;
    *finder->pending++ = inner->header;
}

static void find_loop_at(Finder *finder, Block header) {
    const BasicBlock *blocks = finder->function->blocks.items;
    Loops *loops = finder->loops;
    uint32_t index = loops->all.count++;
    Loop *loop = &loops->all.items[index];
    *loop = (Loop){.header = header, .index = index, .blocks.capacity = 1};
    finder->outermost[index] = index;
    loops->innermost[header.index] = loop;
    const Block *bottom = finder->pending;
    FOR_EACH(from, &blocks[header.index].predecessors)
        if (dominates(finder->dominators, header, *from)) add_block(finder, loop, *from);
    while (finder->pending != bottom) {
        const BlockVector *sources = &blocks[(--finder->pending)->index].predecessors;
        FOR_EACH(from, sources) add_block(finder, loop, *from);
    }
}

// A loop takes the room for all its blocks when reverse postorder reaches its header.
static void order_blocks(Loops *loops, const Dominators *dominators) {
    Block *order = loops->order.items;
    uint32_t *positions = loops->positions;
    uint32_t next_outside = 0;
    FOR_EACH(block, &dominators->order) {
        const Loop *holder = loops->innermost[block->index];
        Loop *loop = holder ? &loops->all.items[holder->index] : NULL;
        if (loop && !loop->blocks.count) {
            Loop *parent = loop->parent ? &loops->all.items[loop->parent->index] : NULL;
            loop->depth = parent ? parent->depth + 1 : 1;
            loop->start = parent ? parent->start + parent->blocks.count : next_outside;
            loop->blocks.items = order + loop->start;
            *(parent ? &parent->blocks.count : &next_outside) += loop->blocks.capacity;
        }
        uint32_t position = loop ? loop->start + loop->blocks.count++ : next_outside++;
        positions[block->index] = position;
        order[position] = *block;
    }
}

const Loops *loops_of(Function *function) {
    if (function->loops) return function->loops;
    const Dominators *dominators = dominators_of(function);
    Arena *arena = function->arena;
    BlockVector headers = dominators->headers;
    uint32_t count = function->blocks.count;
    Loops *loops = NEW_UNINITIALIZED(arena, Loops, 1);
    *loops = (Loops){.all = {NEW_UNINITIALIZED(arena, Loop, headers.count)},
                     .order = {NEW_UNINITIALIZED(arena, Block, dominators->order.count), dominators->order.count},
                     .block_count = count,
                     .positions = memset(NEW_UNINITIALIZED(arena, uint32_t, count), 0xff, count * sizeof(uint32_t)),
                     .innermost = NEW_ARRAY(arena, const Loop *, count),
                     .is_irreducible = dominators->is_irreducible,
                     .findings = NEW(arena, LoopFindings)};
    Finder finder = {function, dominators, loops, NEW_UNINITIALIZED(function->scratch, uint32_t, headers.count),
                     NEW_UNINITIALIZED(function->scratch, Block, count)};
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

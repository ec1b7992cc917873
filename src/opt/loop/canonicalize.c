// Puts loops into the form that loop passes expect. The loops are found once: a block that is made for a header
// gets its exits seen to at once, while its place among the loops is known. Linear in the edges.
#include "opt/loop/canonicalize.h"

#include "ir/annotations.h"
#include "opt/edit/duplicate.h"
#include "opt/loop/effort.h"
#include "opt/scalar/flow/flow.h"

BlockVector movable_predecessors(const Function *function, const Loops *loops, const Loop *loop, Block block,
                                 bool are_inside) {
    BlockVector sources = {0};
    if (opcode_of(function, terminator_of(function, predecessor(function, block, 0))) == OP_INVOKE &&
        SAME(successor(function, predecessor(function, block, 0), 1), block))
        return sources;
    FOR_EACH(from, &block_at(function, block)->predecessors) {
        if (loop_contains(loops, loop, *from) != are_inside) continue;
        if (!can_redirect_from(function, *from)) return (BlockVector){0};
        vector_push(function->scratch, &sources, *from);
    }
    return sources;
}

// The deepest tuned loop that leaves to `block`, or null. `home` is the innermost loop that holds the block.
static const Loop *deepest_leaving_loop(const Function *function, const Loops *loops, Block block, const Loop *home) {
    const Loop *deepest = NULL;
    FOR_EACH(from, &block_at(function, block)->predecessors) {
        const Loop *loop = loop_of(loops, *from);
        if (!loop || loop == home || (home && loop_contains(loops, loop, home->header))) continue;
        if ((!deepest || loop->depth > deepest->depth) && is_tuned_loop(function, loop)) deepest = loop;
    }
    return deepest;
}

static void dedicate_exits(Function *function, const Loops *loops, Block block, const Loop *home) {
    for (const Loop *loop; (loop = deepest_leaving_loop(function, loops, block, home)) && !is_wide(function, block);) {
        BlockVector sources = movable_predecessors(function, loops, loop, block, true);
        if (!sources.count || sources.count == predecessor_count(function, block)) break;
        gather_edges(function, block, sources);
    }
}

static void shape_header(Function *function, const Loops *loops, const Loop *loop) {
    BlockVector entries = {0};
    BlockVector latches = {0};
    if (!loop_preheader(function, loops, loop).index)
        entries = movable_predecessors(function, loops, loop, loop->header, false);
    if (!loop_latch(function, loops, loop).index)
        latches = movable_predecessors(function, loops, loop, loop->header, true);
    if (entries.count) dedicate_exits(function, loops, gather_edges(function, loop->header, entries), loop->parent);
    if (latches.count) {
        Block only_latch = gather_edges(function, loop->header, latches);
        dedicate_exits(function, loops, only_latch, loop);
        Value jump = terminator_of(function, only_latch);
        FOR_EACH(latch, &latches) {
            Value old = terminator_of(function, *latch);
            if (annotations_of(function, old).loop.index) SWAP(*origin_of(function, jump), *origin_of(function, old));
        }
    }
}

const Loops *canonical_loops_of(Function *function) {
    const Loops *loops = loops_of(function);
    if (loops->findings->is_canonical || !loops->all.count) return loops;
    FOR_EACH(loop, &loops->all)
        if (is_tuned_loop(function, loop)) shape_header(function, loops, loop);
    FOR_EACH(block, &loops->order)
        if (predecessor_count(function, *block) > 1) dedicate_exits(function, loops, *block, loop_of(loops, *block));
    loops = loops_of(function);
    loops->findings->is_canonical = true;
    return loops;
}

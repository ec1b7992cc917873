// Loop rotation. The preheader gets a copy of the header, so the old header is then reached from the latch alone and
// merges into it. All loops of a function share one SSA repair.
#include "analysis/conditions.h"
#include "analysis/loops.h"
#include "ir/edges.h"
#include "opt/combine/builder.h"
#include "opt/loop/loop.h"
#include "opt/scalar/duplicate.h"
#include "opt/scalar/phis.h"
#include "opt/scalar/scalar.h"

enum { LARGEST_HEADER = 16, LARGEST_HEADER_FOR_SIZE = 4 };

typedef struct {
    Block header, preheader, latch;
} Rotation;

// Whether the header's test, on constants, surely lets the first pass through, so that no guard would remain.
static bool guard_folds(Function *function, Block header, Block preheader) {
    if (duplication_size(function, header, false, 0) != 0) return false;
    Conditions conditions = {function, .entering = {header, predecessor_position(function, header, preheader)}};
    return decide_successor(&conditions, header) != NOT_FOUND;
}

static bool should_rotate(Function *function, const Loops *loops, const Loop *loop, Block preheader, Block latch) {
    if (!preheader.index || !latch.index || exits_loop(function, loops, loop, latch)) return false;
    if (opcode_of(function, terminator_of(function, loop->header)) != OP_BRANCH) return false;
    if (!exits_loop(function, loops, loop, loop->header)) return false;
    if (function->goal == GOAL_MINIMUM_SIZE) return guard_folds(function, loop->header, preheader);
    unsigned limit = optimizes_for_size(function) ? LARGEST_HEADER_FOR_SIZE : LARGEST_HEADER;
    return duplication_size(function, loop->header, true, limit) != CANNOT_DUPLICATE;
}

bool rotate_loops(Function *function) {
    bool changed = canonicalize_loops(function);
    const Loops *loops = loops_of(function);
    VECTOR(Rotation) chosen = {0};
    FOR_EACH(loop, &loops->all) {
        Block preheader = loop_preheader(function, loops, loop);
        Block latch = loop_latch(function, loops, loop);
        if (should_rotate(function, loops, loop, preheader, latch))
            vector_push(function->scratch, &chosen, (Rotation){loop->header, preheader, latch});
    }
    if (!chosen.count) return changed;
    SsaRepair repair = {0};
    BlockVector guards = {0};
    FOR_EACH(loop, &chosen) {
        vector_push(function->scratch, &guards,
                    duplicate_block(function, &repair, loop->header, (BlockVector){&loop->preheader, 1}, NO_BLOCK));
        // The loop's metadata belongs to the branch that will close it.
        origin_of(function, terminator_of(function, loop->header))->annotations =
            origin_of(function, terminator_of(function, loop->latch))->annotations;
    }
    repair_ssa(function, &repair);
    FOR_EACH(guard, &guards) {
        simplify_phis(function, NULL, *guard);
        FOR_EACH_INSTRUCTION(value, function, *guard) simplify(&(Builder){function}, value);
    }
    tidy_graph(function);
    return true;
}

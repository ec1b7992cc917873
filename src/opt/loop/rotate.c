// Loop rotation. The preheader gets a copy of the header, so the old header is then reached from the latch alone and
// merges into it. All loops of a function share one SSA repair.
#include "analysis/conditions.h"
#include "analysis/loops.h"
#include "ir/choices.h"
#include "ir/edges.h"
#include "opt/combine/builder.h"
#include "opt/edit/duplicate.h"
#include "opt/edit/phis.h"
#include "opt/loop/canonicalize.h"
#include "opt/loop/loop.h"
#include "opt/scalar/flow/flow.h"
#include "opt/scalar/scalar.h"

enum { LARGEST_HEADER = 16, LARGEST_HEADER_FOR_SIZE = 8, LARGEST_MINIMAL_HEADER = 4 };

// Whether the header's test, on constants, surely lets the first pass through, so that no guard would remain.
static bool guard_folds(Function *function, Block header, Block preheader) {
    if (duplication_size(function, header, false, 0) != 0) return false;
    Conditions conditions = {function, .entering = {header, predecessor_position(function, header, preheader)}};
    return decide_successor(&conditions, header) != NOT_FOUND;
}

static bool should_rotate(Function *function, const Loops *loops, const Loop *loop) {
    if (loop->height && !deserves_full_effort(function)) return false;
    Block header = loop->header;
    if (opcode_of(function, terminator_of(function, header)) != OP_BRANCH || !exits_loop(function, loops, loop, header))
        return false;
    Block latch = loop_latch(function, loops, loop);
    if (latch.index ? exits_loop(function, loops, loop, latch) : has_edge(function, header, header)) return false;
    BlockVector entries = movable_predecessors(function, loops, loop, header, false);
    if (!entries.count || is_beside_wide_block(function, header)) return false;
    bool is_minimal = function->goal == GOAL_MINIMUM_SIZE;
    if (is_minimal && entries.count == 1 && guard_folds(function, header, entries.items[0])) return true;
    unsigned limit = is_minimal                     ? LARGEST_MINIMAL_HEADER
                     : optimizes_for_size(function) ? LARGEST_HEADER_FOR_SIZE
                                                    : LARGEST_HEADER;
    return duplication_size(function, header, true, limit) != CANNOT_DUPLICATE &&
           (!is_minimal || is_reversed(function, CHOICE_ROTATION));
}

typedef struct {
    Block header; // the old one
    Block guard, body;
} Rotation;

static Rotation rotate(Function *function, const Loops *loops, const Loop *loop, SsaRepair *repair) {
    Block header = loop->header;
    // The next block will head this loop, so it must not head another.
    Block body = successor(function, header, !loop_contains(loops, loop, successor(function, header, 0)));
    if (is_loop_header(loops, body)) body = split_edge(function, header, body);
    Block guard =
        duplicate_block(function, repair, header, movable_predecessors(function, loops, loop, header, false), NO_BLOCK);
    // The loop's metadata belongs to the branch that will close it.
    Value old_end = terminator_of(function, predecessor(function, header, 0));
    origin_of(function, terminator_of(function, header))->annotations = origin_of(function, old_end)->annotations;
    return (Rotation){header, guard, body};
}

// Returns false if the guard turns out never to enter the loop.
static bool simplify_guard(Function *function, Rotation rotation) {
    simplify_phis(function, NULL, rotation.guard);
    FOR_EACH_INSTRUCTION(value, function, rotation.guard) simplify(&(Builder){function}, value);
    Value condition = operand(function, terminator_of(function, rotation.guard), 0);
    if (!is_integer_constant(function, condition)) return true;
    Block taken = taken_successor(function, rotation.guard, constant_bits(function, condition));
    if (SAME(taken, rotation.body)) keep_only_successor(function, rotation.guard, taken);
    return SAME(taken, rotation.body);
}

static void merge_into_predecessor(Function *function, Block block) {
    if (is_private_successor(function, block) && jump_target(function, predecessor(function, block, 0)).index)
        merge_with_successor(function, predecessor(function, block, 0));
}

bool rotate_loops(Function *function) {
    const Loops *loops = loops_of(function);
    VECTOR(const Loop *) chosen = {0};
    FOR_EACH(loop, &loops->all)
        if (should_rotate(function, loops, loop)) vector_push(function->scratch, &chosen, loop);
    if (!chosen.count) return false;
    // Earlier and outer loops go first, so each new edge into a header that is still to come is an entry.
    SsaRepair repair = start_local_repair(function);
    VECTOR(Rotation) rotations = {0};
    while (chosen.count)
        vector_push(function->scratch, &rotations, rotate(function, loops, vector_pop(&chosen), &repair));
    repair_ssa(function, &repair);
    bool has_dead_loop = false;
    FOR_EACH(rotation, &rotations) has_dead_loop |= !simplify_guard(function, *rotation);
    FOR_EACH(rotation, &rotations) {
        merge_into_predecessor(function, rotation->header);
        merge_into_predecessor(function, rotation->guard);
    }
    if (has_dead_loop) tidy_graph(function);
    return true;
}

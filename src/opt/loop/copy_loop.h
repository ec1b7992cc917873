// Copies passes through a loop, for unrolling, peeling and unswitching.
#pragma once

#include "opt/edit/cloner.h"
#include "opt/loop/shape.h"

enum { CANNOT_COPY = UINT32_MAX };

// What the source asks for: 1 for no unrolling, UINT32_MAX for all, or 0 if it says nothing.
uint32_t requested_factor(const LoopShape *shape);

// Roughly the instructions in the loop, or CANNOT_COPY if that is above `limit` or some must stay unique.
unsigned loop_size(const LoopShape *shape, unsigned limit);

// Makes every use, outside one of these disjoint loops, of a value from it go through a phi in an exit block, and
// returns a cloner for them. Copies then need to update those phis alone.
Cloner start_copying(Function *function, const LoopShapeVector *shapes);

// Removes the edge into the loop, sets the header's phis to stand for their first values, and returns the preheader,
// which has no terminator now.
Block detach_loop(Cloner *cloner, const LoopShape *shape);

// An exit, by a branch, whose outcome in one pass is known. Its block is none if there is no such.
typedef struct {
    Block block;
    bool stays;
} DecidedExit;

// Appends a pass to `block`. Returns the block, with no terminator, where the next would start; none if this one surely
// leaves.
Block copy_pass(Cloner *cloner, const LoopShape *shape, Block block, DecidedExit decided);

// Makes the header's phis stand for their values in the pass after the one just copied.
void advance_phis(Cloner *cloner, const LoopShape *shape);

// Ends `block` with a jump into the original loop, with the values that its phis stand for.
void enter_original_loop(Cloner *cloner, const LoopShape *shape, Block block);

// A new loop's header, after `block`, whose phis the header's then stand for.
Block open_new_loop(Cloner *cloner, const LoopShape *shape, Block block);

// Gives the phis of a new header, for the edge from `from`, the values that the original's stand for.
void set_phi_inputs(Cloner *cloner, const LoopShape *shape, Block header, Block from);

// Ends `latch` with a jump back to a new header.
void close_new_loop(Cloner *cloner, const LoopShape *shape, Block header, Block latch);

// A front loop makes most passes of a loop that leaves at its latch, and the original then makes the remainder.

// Ends `block` with a branch to the original if `enters` is false. Returns where it goes otherwise.
Block guard_front_loop(Cloner *cloner, const LoopShape *shape, Block block, Value enters);

// What the phis after the latch's exit would take from the pass just copied.
ValueVector exit_results(Cloner *cloner, const LoopShape *shape);

// Ends `block` with a branch to the original if `remains` is true or none, and otherwise to the exit, with `results`.
void finish_front_loop(Cloner *cloner, const LoopShape *shape, Block block, Value remains, const ValueVector *results);

// The branch of a latch records, as its detail, that the loop is not worth copying again.
typedef enum {
    LATCH_OF_REMAINDER = 1, // it has a front loop
    LATCH_OF_FINISHED_LOOP, // its induction variables are chosen, too
} LatchMark;

static inline LatchMark latch_mark(const LoopShape *shape) {
    return instruction_of(shape->function, terminator_of(shape->function, shape->latch))->detail;
}

// Forgets what the loop's values stand for, before the cloner goes to the next loop.
void finish_copying(Cloner *cloner, const LoopShape *shape);

// After that, for a loop with a front loop: makes the original count down, since its own test would have to be solved
// anew for where it now starts. It makes all `passes` if the front loop is skipped, and otherwise those `remaining`.
void count_remainder(const LoopShape *shape, Value passes, Value remaining);

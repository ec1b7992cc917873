// What several loop passes ask of one canonical loop.
#pragma once

#include "analysis/distant_uses.h"
#include "analysis/evolution/cache.h"
#include "opt/combine/builder.h"
#include "opt/loop/canonicalize.h"

typedef struct {
    Function *function;
    const Loops *loops;
    const Loop *loop;
    Block preheader, latch;
    Evolution *evolution; // with the loop as its focus
} LoopShape;

typedef VECTOR(LoopShape) LoopShapeVector;

// Returns false unless the loop has a preheader and one latch.
bool find_loop_shape(Function *function, const Loops *loops, const Loop *loop, LoopShape *shape);

// The same, but only for a loop that is sure to hold no other cycle.
static inline bool find_innermost_shape(Function *function, const Loops *loops, const Loop *loop, LoopShape *shape) {
    return !loop->height && !loops->is_irreducible && find_loop_shape(function, loops, loop, shape);
}

static inline bool is_in_loop(const LoopShape *shape, Block block) {
    return loop_contains(shape->loops, shape->loop, block);
}

static inline bool is_defined_in_loop(const LoopShape *shape, Value value) {
    return is_in_loop(shape, block_of(shape->function, value));
}

// Whether a block of the loop runs exactly once in each pass that reaches the latch.
static inline bool runs_once_a_pass(const LoopShape *shape, Block block) {
    return loop_of(shape->loops, block) == shape->loop &&
           dominates(dominators_of(shape->function), block, shape->latch);
}

static inline Builder preheader_builder(const LoopShape *shape) {
    return builder_before(shape->function, terminator_of(shape->function, shape->preheader));
}

static inline const TripCount *trip_count(LoopShape *shape) {
    return trip_count_of(shape->evolution, shape->loop);
}

// The value of its condition for which the branch that ends `block` stays in the loop.
static inline bool staying_condition(const LoopShape *shape, Block block) {
    return is_in_loop(shape, successor(shape->function, block, 0));
}

// Gives that branch a new condition, and erases the old one if it is dead.
void set_condition(Function *function, Block block, Value condition);

// A property of the loop's metadata, such as "llvm.loop.unroll.count", or none.
Metadata shape_property(const LoopShape *shape, String name);

// See find_leaving_uses. There is at least one loop.
const UseVector *uses_leaving(Function *function, const LoopShapeVector *shapes);

// Erases the header's phis that only step themselves.
void erase_idle_variables(const LoopShape *shape);

// Whether the loop makes a call that writes memory in every pass. That takes most of its time, and leaves it few
// registers.
bool calls_in_every_pass(const LoopShape *shape);

// Whether the loop has a call that is no intrinsic.
bool has_real_calls(const LoopShape *shape);

// Whether nothing in the loop may unwind, end the program or run for ever, nested loops aside.
bool loop_always_continues(const LoopShape *shape);

// The type that a load or a store moves.
static inline Type accessed_type(const Function *function, Value access) {
    return type_of(function, opcode_of(function, access) == OP_STORE ? operand(function, access, 1) : access);
}

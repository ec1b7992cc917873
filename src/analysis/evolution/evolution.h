// Scalar evolution: how integers and pointers change from one pass through a loop to the next, and how many passes a
// loop makes. Passes get theirs from cache.h.
#pragma once

#include "analysis/evolution/expression.h"

static inline Evolution start_evolution(Function *function, const Loops *loops, const Loop *focus) {
    return (Evolution){function, loops, focus};
}

// What `value` is where it is defined. Null only for a type that has no expressions.
const Expression *evolution_of(Evolution *evolution, Value value);

// The same if it is an affine recurrence of the focus, and otherwise null.
const Expression *affine_evolution_of(Evolution *evolution, Value value);

// What it is to a user in `block`: opaque once its loop has been left.
const Expression *evolution_at(Evolution *evolution, Value value, Block block);

// Counts are of back edges taken, which is one less than the passes through the header.
typedef struct {
    Block block;             // it dominates the latch
    const Expression *exact; // before this exit is taken, if no other is first; or null
    uint64_t maximum;
} ExitCount;

#define UNBOUNDED UINT64_MAX

typedef struct TripCount {
    const Expression *exact; // or null
    uint64_t maximum;
    uint32_t exiting_blocks;
    VECTOR(ExitCount) exits; // those of which something is known, the earliest first
} TripCount;

const TripCount *trip_count_of(Evolution *evolution, const Loop *loop);

// The exact count of one exit, or null.
const Expression *exit_count_of(const TripCount *count, Block block);

// Whether the comparison of two invariants holds whenever the loop is entered.
bool holds_on_entry(Evolution *evolution, const Loop *loop, IntegerPredicate predicate, const Expression *left,
                    const Expression *right);

// The range of an invariant when the loop is entered.
Range range_on_entry(Evolution *evolution, const Loop *loop, const Expression *expression);

// The values that an affine recurrence takes in at most `maximum` back edges; full if that is not known.
Range range_over_passes(Evolution *evolution, const Expression *recurrence, uint64_t maximum);

// Prints each value's expression and each loop's counts, in the manner of opt's print<scalar-evolution>.
void print_evolution(Function *function, Buffer *output);

// What the loop vectorizer learns of one loop. loop.c explains the whole.
#pragma once

#include "analysis/alias.h"
#include "ir/edges.h"
#include "opt/loop/copy_loop.h"
#include "opt/vector/emit.h"
#include "opt/vector/shuffles.h"

enum { MOST_LOOP_VALUES = 400, MOST_LOOP_BLOCKS = 32, MOST_PHIS = 32 };

// The loads, or the stores, that one vector access replaces: `stride` elements in each pass.
typedef struct Group {
    const Expression *start; // the address of the lowest element in the first pass
    int64_t step;            // in bytes; 0 for an invariant address
    uint32_t family;
    int64_t offset; // within the family
    Type element;
    unsigned stride;
    uint64_t alignment;
    bool is_store;
    bool has_gaps;               // of stores, which must then be made lane by lane
    bool precedes_stores;        // a store may touch what it loads
    uint32_t position;           // of its last member
    Node *nodes[LARGEST_STRIDE]; // what is loaded or stored; null for an element that is not
    struct Group *leader;        // whose pointer it is addressed from; most often itself
    Value pointer;               // `start` in the next pass; if the loop walks backward, in the pass before
} Group;

// A load or a store. Those of a family lie constant distances apart.
typedef struct {
    Value value;
    uint32_t position; // among the loop's values
    const Expression *start;
    int64_t step;
    uint32_t family;
    int64_t offset;
    unsigned size;
    bool is_store;
    Group *group;
} Access;

// Accesses of one family and direction that lie close together.
typedef struct {
    const Access *first, *end;
    int64_t extent;
    uint32_t earliest, latest; // of their positions
} Region;

// If one of the two is of loads, that is the first.
typedef struct {
    Region first, second;
} OverlapCheck;

typedef enum {
    ROLE_INDUCTION,
    ROLE_TOTAL,
    ROLE_CHOICE,   // it keeps its value, or under a condition takes that of an invariant or an induction
    ROLE_PREVIOUS, // what another value was in the pass before
} Role;

// A phi of the header.
typedef struct HeaderPhi {
    Value value;
    Role role;
    Node *node;
    Total total;       // of a choice, the number from 1 of the last pass that made it, or for an invariant just 1
    Node *chosen;      // of a choice
    Value start, step; // the step once it is expanded
    Value carried;     // the lanes of an induction in the next round, or of the previous value's source in the last

    // Previous values of previous values all come from the same two vectors, which only the first of them carries.
    struct HeaderPhi *carrier, *follower;
    unsigned lag; // in passes behind the carrier's source
    Value older;  // of a carrier, what was carried into this round
} HeaderPhi;

// An instruction of the loop.
typedef struct {
    Value value;
    Node *node;
    const Access *access;
} LoopValue;

typedef struct {
    LoopShape *shape;
    Graph graph;
    Aliasing *aliasing;
    VECTOR(LoopValue) values; // in running order, so the header's phis first
    IntegerMap positions;     // by value, from 1
    IntegerMap invariants;    // by value, the serial of its node
    VECTOR(HeaderPhi) phis;
    HeaderPhi counter;       // an induction that numbers the passes from 1, for choices
    VECTOR(Access) accesses; // by family, direction and offset
    VECTOR(Group) groups;
    VECTOR(OverlapCheck) checks;
    unsigned most_lanes;    // that the dependences allow
    bool needs_scalar_pass; // the last pass must be the original's
    bool has_dependences;   // a store may touch what another access does

    unsigned lanes;
    unsigned copies;       // rounds in each turn of the main loop
    unsigned fewest_lanes; // of the rounds that follow it
    bool repeats_passes;   // a last round makes the remaining passes, and some again
} LoopPlan;

// Null for a value from outside the loop.
static inline LoopValue *loop_value(const LoopPlan *plan, Value value) {
    uint32_t position = integer_map_get(&plan->positions, value.index);
    return position ? &plan->values.items[position - 1] : NULL;
}

static inline Value next_value_of(const LoopPlan *plan, Value phi) {
    return phi_input(plan->shape->function, phi, plan->shape->latch);
}

// Whether the phi is a vector that goes from round to round, and so fixes the number of lanes.
static inline bool carries_lanes(const HeaderPhi *phi) {
    return phi->node && phi->node->uses &&
           (phi->role == ROLE_INDUCTION || (phi->role == ROLE_PREVIOUS && phi->lag <= 1));
}

// The steps of planning, in order. Each returns false if the loop cannot be vectorized.

// loop_values.c: lists the values, which must all be safe to compute in every pass.
bool list_values(LoopPlan *plan);

// loop_accesses.c: lists and groups the accesses. If the graph splits words, theirs are groups of bytes.
bool group_accesses(LoopPlan *plan);

// loop_values.c: makes the graph, and finds each phi's role.
bool lift_loop(LoopPlan *plan);

// loop_dependences.c: finds the limits and checks that keep the accesses' order right.
bool order_accesses(LoopPlan *plan);

// loop_reductions.c

// Makes the phi a total or a choice, given the node of its next value. False if it is neither.
bool recognize_reduction(LoopPlan *plan, HeaderPhi *phi, Node *next);

// loop_dependences.c: whether the check passes, for a vector loop that makes `passes` passes.
Value build_check(const LoopPlan *plan, Builder *builder, const OverlapCheck *check, Value passes);

// loop_rounds.c

typedef struct {
    Emitter emitter;
    LoopPlan *plan;
} Rounds;

// Sets what goes from round to round to its first value. Each group's pointer must be its start.
void start_rounds(Rounds *rounds);

// Where those values are kept.
typedef VECTOR(Value *) CarriedValues;
CarriedValues list_carried(LoopPlan *plan);

// Builds one round of the emitter's lanes.
void build_round(Rounds *rounds);

// Moves the pointers by that many passes.
void move_pointers(Rounds *rounds, Value passes);

// loop_frame.c: puts each vector loop before its original.
void build_vector_loops(LoopPlan *const *plans, uint32_t count);

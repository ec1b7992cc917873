// What the loop vectorizer learns of one loop. loop.c explains the whole.
#pragma once

#include "ir/edges.h"
#include "opt/loop/copy_loop.h"

enum { MOST_LOOP_VALUES = 256, MOST_LOOP_LANES = 16, LARGEST_STRIDE = 4 };

typedef enum {
    ROLE_PLAIN,
    ROLE_INDUCTION, // this and the next two are phis of the header
    ROLE_REDUCTION,
    ROLE_PREVIOUS, // what another value was in the pass before
} Role;

// An instruction of the loop.
typedef struct {
    Value value;
    Role role;
    bool is_needed;    // as a vector
    bool is_partial;   // a partial result of a reduction, so its lanes are not the scalar's values
    bool runs_always;  // in every pass
    Opcode join;       // of a reduction's lanes
    uint32_t access;   // in the plan's accesses, from 1
    unsigned demanded; // low bits that its users look at
    unsigned width;    // of the lanes in which an integer is held
    Opcode extension;  // that gives the demanded bits from those
    Value vector;      // once it is built
    Value carried;     // the vector loop's phi for one of the header; for ROLE_PREVIOUS, the last round's lanes
} LoopValue;

// The loads, or the stores, that one vector access replaces.
typedef struct {
    const Expression *start; // the address of the first member in the first pass
    int stride;              // in elements: 0 for an invariant load, and -1 for a walk backward
    unsigned size;           // of an element
    bool is_store;
    uint32_t position; // among the loop's values: that of the first load, or of the last store
    Value members[LARGEST_STRIDE];
    Value base;  // `start`, once it is expanded
    Value whole; // what was loaded
} Access;

typedef struct {
    const Access *earlier, *later;
} OverlapCheck;

typedef struct {
    LoopShape shape;
    VECTOR(LoopValue) values; // in running order
    IntegerMap positions;     // by value, from 1
    VECTOR(Access) accesses;
    VECTOR(OverlapCheck) checks;
    unsigned most_lanes;    // that the dependences allow
    bool needs_scalar_pass; // the last pass must be the original's, since a vector would read past what it does
    bool has_dependences;   // a store may touch what another access does
    unsigned lanes;
} LoopPlan;

// Null for a value from outside the loop.
static inline LoopValue *loop_value(const LoopPlan *plan, Value value) {
    uint32_t position = integer_map_get(&plan->positions, value.index);
    return position ? &plan->values.items[position - 1] : NULL;
}

static inline Value next_value_of(const LoopPlan *plan, Value phi) {
    return phi_input(plan->shape.function, phi, plan->shape.latch);
}

// Each of these two returns false if the loop cannot be vectorized.

// loop_values.c: fills in the values, their roles, and which are needed.
bool survey_values(LoopPlan *plan);

// loop_accesses.c: groups the accesses, and finds the limits and checks that their dependences need.
bool survey_accesses(LoopPlan *plan);

// loop_widths.c: gives each integer the narrowest lanes that are safe.
void choose_widths(LoopPlan *plan);

// The lanes in which an instruction reads an integer operand.
unsigned operand_width(const LoopPlan *plan, const LoopValue *user, Value input);

// loop_frame.c

// The term of a reduction that is just a sum of narrower numbers, which are then added in pairs; or null.
const LoopValue *narrow_term(const LoopPlan *plan, const LoopValue *reduction);

// Puts the vector loop before the original.
void build_vector_loop(LoopPlan *plan);

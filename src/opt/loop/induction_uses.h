// What strength reduction knows of one loop: the uses of its induction variables, and the variables that could serve
// them. strength_reduce.c explains the whole.
#pragma once

#include "analysis/distant_uses.h"
#include "opt/loop/shape.h"

enum { MOST_GROUPS = 40, MOST_CANDIDATES = 32 };

// An operand that is an affine recurrence, of an instruction that is not.
typedef struct {
    Value user;
    uint32_t position;
    Value before;   // where it is needed: the user, or for a phi the end of a predecessor
    uint32_t order; // of that place among the loop's instructions; UINT32_MAX outside the loop
    int64_t offset; // from its group's base
    float weight;   // runs in each pass
} InductionUse;

typedef enum {
    GROUP_ADDRESS, // of loads and stores
    GROUP_VALUE,
    GROUP_TEST, // one use, by a comparison that ends the loop after a known count
} GroupKind;

// Uses that lie constant distances apart.
typedef struct {
    GroupKind kind;
    const Expression *base, *step;
    const Expression *count; // of a test's exit
    VECTOR(InductionUse) uses;
} UseGroup;

typedef struct {
    const Expression *start, *step;
} Candidate;

// A group's base, as `ratio` times a candidate plus `rest`.
typedef struct {
    const Expression *ratio, *rest;
    const Expression *limit; // if set, the test compares the candidate with this instead
    float cost;              // in instructions for each pass
    uint8_t registers;
    bool updates_base; // an access can step the candidate
} Formula;

typedef struct {
    LoopShape *shape;
    ValueVector variables; // the instructions that are affine, and a word wide
    VECTOR(UseGroup) groups;
    VECTOR(Candidate) candidates;
    uint32_t other_registers; // that the loop needs whatever is chosen
    bool has_calls;
    int64_t longest_stride;               // of an access that every pass makes, or 0
    Formula (*formulas)[MOST_CANDIDATES]; // by group and candidate
    uint8_t choices[MOST_GROUPS];         // each group's candidate
} Reduction;

// Marks that last for a whole function: each loop uses a new stamp.
typedef struct {
    const UseVector *leaving_uses; // by loop
    IndexVector stamps;            // by value
    uint32_t stamp;
} UseFinder;

// Fills in the groups and the original candidates. Returns false if there is nothing to do, or too much.
bool find_induction_uses(Reduction *reduction, UseFinder *finder);

// Adds further candidates, and fills in the formulas and the choices. Returns false if some group cannot be served.
bool choose_induction_variables(Reduction *reduction);

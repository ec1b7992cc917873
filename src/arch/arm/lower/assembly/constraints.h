// The constraints of inline assembly, in LLVM's notation with GCC's letters for ARM.
#pragma once

#include "arch/arm/lower/target.h"

typedef enum { CONSTRAINT_INPUT, CONSTRAINT_OUTPUT, CONSTRAINT_CLOBBER, CONSTRAINT_LABEL } ConstraintKind;

typedef struct {
    ConstraintKind kind;
    String text;
    bool is_early, is_indirect;
    bool has_more;   // alternatives
    bool is_matched; // an output whose register an input must share
    int matched;     // of an input: that output's position, or -1
    unsigned reg;    // the register that it names, or 0
    String letters;  // what else it accepts
} Constraint;

typedef VECTOR(Constraint) ConstraintVector;

// Takes that alternative of each constraint, or its last. Fails on what it cannot read.
ConstraintVector parse_constraints(Arena *arena, String text, unsigned alternative);

bool constraint_accepts_memory(const Constraint *constraint);
bool constraint_accepts_address(const Constraint *constraint);
bool constraint_accepts_number(const Constraint *constraint, const ArmSubtarget *subtarget, int64_t number);

// The class of register that it accepts for a value of `word_count` words, or none.
ArmRegisterClass constraint_class(const Constraint *constraint, const ArmSubtarget *subtarget, unsigned word_count);

// For a register that no class describes, such as the first of a pair: those of `whole` that will do. Otherwise 0.
uint64_t constraint_fixed_choices(const Constraint *constraint, const ArmSubtarget *subtarget, ArmRegisterClass whole,
                                  unsigned word_count);

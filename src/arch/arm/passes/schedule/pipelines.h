// How long each family of cores takes over an instruction.
#pragma once

#include "arch/arm/passes/liveness.h"

// What only one instruction can use at a time. UNIT_ANY stands for whatever there are enough of.
typedef enum { UNIT_ANY, UNIT_SHIFTER, UNIT_MULTIPLIER, UNIT_MEMORY, UNIT_FLOAT, UNIT_DIVIDER, UNIT_COUNT } Unit;

enum {
    READS_EARLY = 1,  // it needs its address or its shifted operand a cycle before other instructions need their inputs
    ISSUES_FIRST = 2, // it cannot be the second of a pair
    ISSUES_ALONE = 4,
};

typedef struct {
    uint8_t unit;
    uint8_t cycles;  // for which it keeps its unit, or on a core that issues one instruction at a time, the core
    uint8_t latency; // until its result can be read
    uint8_t limits;
    uint8_t grace; // how much later than its other inputs it needs the value that it stores or accumulates
} Timing;

typedef struct {
    uint8_t issue_width;
    uint8_t taken_branch_cycles; // in quarters, beyond those of a branch that is not taken; an average if predicted
    bool completes_in_order;     // a quick instruction waits for a slow one before it, even if they are unrelated
    Timing timings[ARM_SCHEDULE_COUNT];
} Pipeline;

const Pipeline *arm_pipeline(const MachineFunction *function);

// That of its class, corrected for the number and size of the registers that it moves.
Timing arm_timing(const MachineFunction *function, const MachineInstruction *instruction);

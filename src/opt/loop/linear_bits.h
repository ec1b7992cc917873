// Follows a loop bit by bit, while each bit is an exclusive or of bits that the loop started with.
#pragma once

#include "opt/loop/shape.h"

enum { MOST_LINEAR_BITS = 32, MOST_LINEAR_VALUES = 32, MOST_LINEAR_INPUTS = 2 };

// Bit 32 * i + j of `inputs` stands for bit j of input i.
typedef struct {
    uint64_t inputs;
    bool is_inverted;
} LinearBit;

typedef struct {
    Value value;
    bool is_known;
    LinearBit bits[MOST_LINEAR_BITS];
} LinearValue;

typedef struct {
    const LoopShape *shape;
    Value inputs[MOST_LINEAR_INPUTS]; // values from before the loop
    uint32_t count;
    LinearValue values[MOST_LINEAR_VALUES];
} LinearRun;

// What `result` is in the last of `passes` passes through a loop of one block, or null if it is not linear. The block
// has at most MOST_LINEAR_VALUES instructions.
const LinearValue *run_linear_loop(LinearRun *run, unsigned passes, Value result);

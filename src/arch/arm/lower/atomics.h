// The operands of ARM_ATOMIC_LOOP.
#pragma once

#include "ir/instruction.h"

// Besides each AtomicOperation up to ATOMIC_XOR.
enum { ATOMIC_COMPARE_EXCHANGE = ATOMIC_OPERATION_COUNT };

// The positions of the operands. Each value has a second one for its upper word, which is no register if there is none.
enum {
    LOOP_OPERATION,
    LOOP_SIZE,
    LOOP_ACQUIRES, // by the form of its load, as LOOP_RELEASES is by that of its store
    LOOP_RELEASES,
    LOOP_STATUS,
    LOOP_OLD,
    LOOP_NEW = LOOP_OLD + 2,
    LOOP_ADDRESS = LOOP_NEW + 2,
    LOOP_VALUE,
    LOOP_EXPECTED = LOOP_VALUE + 2,
    LOOP_OPERAND_COUNT = LOOP_EXPECTED + 2,
};

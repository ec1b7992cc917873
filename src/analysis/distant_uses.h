// The uses, in other blocks, of a few chosen values. That is cheaper than a snapshot of all users, since the search
// covers only the stretch from each value to its last use.
#pragma once

#include "analysis/loops.h"

typedef struct {
    Value user;
    uint32_t position;
} Use;

typedef VECTOR(Use) UseVector;

// What the operand is now; none if the user has been erased since.
static inline Value used_value(const Function *function, Use use) {
    return block_of(function, use.user).index && use.position < operand_count(function, use.user)
               ? operand(function, use.user, use.position)
               : NO_VALUE;
}

// Where the value is needed: in the user's block, or for a phi in a predecessor.
static inline Block block_of_use(const Function *function, Use use) {
    Block block = block_of(function, use.user);
    return opcode_of(function, use.user) == OP_PHI ? predecessor(function, block, use.position) : block;
}

// Lives in the function's scratch arena, as the results do.
typedef struct {
    const Function *function;
    Block *homes;         // by value: the block of a chosen one
    uint32_t *expected;   // by block: the uses of its chosen values that are still to be met
    uint32_t outstanding; // their sum over the blocks that the sweep has reached
    UseVector uses;
} UseSearch;

UseSearch start_use_search(const Function *function);

static inline void choose_value(UseSearch *search, Value value, Block home) {
    search->homes[value.index] = home;
    search->expected[home.index] += use_count(search->function, value);
}

// All uses of the chosen values by phis, and by other instructions outside their homes. A home must dominate its uses,
// but for those in the blocks from `block_count` on, which were made after `dominators`. All blocks must be reachable.
UseVector find_distant_uses(UseSearch *search, const Dominators *dominators, uint32_t block_count);

typedef VECTOR(const Loop *) LoopVector;

// By the index of each of these loops: the uses of its values by instructions outside it.
const UseVector *find_leaving_uses(Function *function, const Loops *loops, LoopVector chosen);

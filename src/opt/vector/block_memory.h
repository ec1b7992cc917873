// The loads and writes of one block, as straight-line vectorization needs them.
#pragma once

#include "analysis/alias.h"

// An instruction, with the address that orders it among others.
typedef struct {
    Value value;
    Address address;
    Type type;
} Placed;

// Adjoining elements that are loaded as one vector.
typedef struct {
    Value before;    // where the load goes
    Value pointer;   // of one of the elements
    int64_t offset;  // from there to the lowest
    Address address; // of the lowest
    uint32_t place;  // of `before`, among all that touch memory
    Type element;
    unsigned count;
    uint64_t alignment;
    bool is_listed;
    Value vector; // once it is built
} Window;

// It starts with its first three fields set.
typedef struct BlockMemory {
    Function *function;
    Aliasing *aliasing;
    Block block;
    uint32_t old_count;            // of values, when the block was surveyed
    IntegerMap places;             // by load or store: its entry in `touches`, from 1
    ValueVector touches;           // all that touch memory, in order
    IndexVector stops;             // for each of those, how many before it are barriers
    VECTOR(Placed) loads;          // by address
    VECTOR(Window *) windows;      // those that may be shared
    IntegerMap window_places;      // where one is built
    struct BlockMemory *preheader; // of the loop that the block is in, once it is asked for
} BlockMemory;

void sort_by_address(Placed *items, uint32_t count);

// Whether the instruction is in the block, and was there at the survey.
static inline bool is_original(const BlockMemory *memory, Value value) {
    return value.index < memory->old_count && SAME(block_of(memory->function, value), memory->block);
}

void survey_block_memory(BlockMemory *memory);

// The last of these stores, if they may all happen there; or else none.
Value place_for_stores(BlockMemory *memory, const Value *stores, unsigned count);

// Tells the survey that a new store stands where `last` did.
void note_joined_store(BlockMemory *memory, Value last, Value joined);

// A window of `count` elements that holds what all the loads give, and in `elements` where each does; or null. Every
// element of a window is loaded by the block anyway.
Window *find_window(BlockMemory *memory, const Value *loads, unsigned lanes, unsigned count, int32_t *elements);

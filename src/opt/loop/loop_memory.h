// What a loop does to memory, and the promotion of locations that it updates.
#pragma once

#include "analysis/alias.h"
#include "analysis/loops.h"

typedef struct {
    Function *function;
    Aliasing *aliasing;
    const Loops *loops;
    uint32_t old_value_count; // when the pass began
    const Loop *loop;
    Block preheader;
    ValueVector writes, reads; // all that may write, and all else that may read
    ValueVector sure_stores;   // those that run whenever the loop is entered
    bool may_stop;             // something may unwind or never return
} LoopMemory;

// Whether the instruction loads or stores an alloca that stands for a promoted location.
bool accesses_slot(const LoopMemory *memory, Value value);

// Fills in `writes`, `reads` and `may_stop`.
void survey_loop_memory(LoopMemory *memory);

// `location` must be the same in every pass. A loop with very many writes is taken to write everything.
bool loop_may_write(LoopMemory *memory, const Location *location);

// Makes the loop use new allocas, which promote_with_slots must then remove, in the place of the locations that it
// updates and that nothing else in it can touch. Returns whether any.
bool promote_loop_memory(LoopMemory *memory);

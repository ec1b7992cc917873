// When each binding takes effect in finished code, and when each variable is of no more interest.
#pragma once

#include "codegen/debug/notes.h"

// Bindings are numbered from 1, and those at one point form a list.
typedef struct {
    uint32_t *starts;   // by block index: the position of its first instruction
    uint32_t *at_start; // by block index
    uint32_t *after;    // by position
    uint32_t *next;     // by binding
    uint32_t *expiries; // by subject: from this position on, control does not come to the variable's scope
} BindingSchedule;

// Also gives the bindings' lasting places their final offsets. One that holds throughout is in no list.
BindingSchedule schedule_bindings(const MachineFunction *function, const DebugBindings *debug,
                                  const FunctionNotes *notes);

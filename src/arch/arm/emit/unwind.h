// Unwind tables and their language-specific data, as ARM's exception-handling ABI (ehabi32) defines them.
#pragma once

#include "arch/arm/emit/write.h"

// A stretch of code whose calls all unwind alike. It ends where the next one starts.
typedef struct {
    uint32_t label;
    uint32_t landing_pad; // one more than its label; 0 for none
    uint32_t action;      // one more than the offset of its first action record; 0 for none
} CallSite;

typedef struct UnwindInfo {
    const FrameStep *steps;
    uint32_t step_count;
    VECTOR(CallSite) sites;
    bool has_landing_pads;
    Buffer actions;
    SymbolVector caught_types;
    SymbolVector filters;   // lists of types, each ending in null
    IntegerMap pad_actions; // while the function is being finished: by the IR's landingpad
} UnwindInfo;

static inline bool arm_needs_unwind_table(const MachineFunction *function) {
    return !function_has(function->source, FUNCTION_NOUNWIND) || function_has(function->source, FUNCTION_UWTABLE) ||
           function->symbol->personality;
}

// Null if the function needs no table.
UnwindInfo *arm_start_unwind_info(const MachineFunction *function, Arena *arena);

// Takes the calls in the order of the code. Returns whether this one starts a site, which `label` must then mark.
bool arm_note_call(UnwindInfo *info, MachineFunction *function, const CallInfo *call, uint32_t label);

// Comes after the last call.
void arm_finish_unwind_info(UnwindInfo *info, const MachineFunction *function);

// These two enclose the writer's current function, with its literals.
void arm_begin_unwind_entry(const CodeWriter *writer);
void arm_end_unwind_entry(CodeWriter *writer);

// Copies functions. A copy is compact: its blocks are numbered in reverse postorder and its instructions in the order
// that they run, and it has no unreachable block, forwarding entry, erased argument or unused constant. It lists
// its calls, which spares module passes a walk over all values.
#pragma once

#include "ir/constant.h"

// Temporaries come from `scratch`, which is also the copy's scratch arena and may be the same as `arena`.
Function *copy_function(const Function *source, Arena *arena, Arena *scratch);

// A copy to work on, of a function that is compact already. Indices stay as they are, so it is several times as fast.
Function *duplicate_function(const Function *compact, Arena *arena, Arena *scratch);

// Brings `calls` up to date in a function that has been edited.
void list_calls(Function *function);

// For module passes: replaces a symbol's body by a compact copy of what `edit` makes of it.
void edit_body(Symbol *symbol, void (*edit)(Function *, const void *), const void *context, Arena *scratch);

// In a compact function the constants come straight after the arguments.
#define FOR_EACH_CONSTANT(constant, compact)                                                                           \
    for (Value constant = {(compact)->argument_count + 1}; is_constant(compact, constant); constant.index++)

// The values of a compact function that come before its instructions: none, the arguments and the constants.
static inline uint32_t unplaced_count(const Function *compact) {
    return block_at(compact, compact->entry)->first.index;
}

// The tree of a function's blocks and inlined calls, with the code of each.
#pragma once

#include "codegen/debug/notes.h"

// Scopes are followed this far, which only malformed input reaches.
enum { DEEPEST_SCOPE = 2000 };

// Fills in the scopes from the locations of the notes.
void find_scopes(const Module *module, FunctionNotes *notes, Arena *arena);

// Null if the variable's scope has no code.
DebugScope *scope_of_variable(const Module *module, const DebugScopes *scopes, Metadata variable, Interned inlined_at);

// The scope around a block; none for a function.
Metadata enclosing_scope(const Module *module, Metadata scope);

// A key for a node as it occurs in one inlined call.
static inline uint64_t instance_key(Metadata node, Interned inlined_at) {
    return pair_key(inlined_at.index, node.index);
}

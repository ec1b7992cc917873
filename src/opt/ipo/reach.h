// Finds the symbols that the module's exported ones reach, and removes the other definitions.
#pragma once

#include "ir/function.h"

typedef struct {
    bool keeps_everything; // removes nothing, and reads every body
    // Gives a compact body to each of some reached functions that have none yet.
    void (*read_bodies)(void *context, const SymbolVector *functions);
    void *context;
} ReachOptions;

// Also sets each symbol's is_used, is_address_taken and call_count.
void find_reached_symbols(Module *module, const ReachOptions *options, Arena *scratch);

// Makes a declaration of a definition.
void drop_definition(Symbol *symbol);

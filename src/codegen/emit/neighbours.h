// Small variables that are laid out side by side, so that code reaches all of a group from one address.
#pragma once

#include "ir/function.h"
#include "target/options.h"

enum { GROUP_ALIGNMENT = 4 };

typedef struct {
    const Symbol *leader; // the first variable of its group; null for a symbol in none
    uint32_t offset;      // from the leader
} Neighbour;

typedef struct {
    Neighbour *items; // by symbol index
    uint32_t count;   // symbols made later are in no group
} Neighbours;

// The groups depend only on the module's writable variables, so code generation and emission find the same ones.
Neighbours find_neighbours(const Module *module, const TargetOptions *options, Arena *arena);

static inline Neighbour neighbour_of(const Neighbours *neighbours, const Symbol *symbol) {
    return symbol->index < neighbours->count ? neighbours->items[symbol->index] : (Neighbour){0};
}

// Makes loads and stores of grouped variables name the group's leader. Alias analysis must not run afterwards.
void address_by_leaders(Function *function, const Neighbours *neighbours);

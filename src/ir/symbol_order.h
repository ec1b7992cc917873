// The order in which symbols are written out.
#pragma once

#include "ir/module.h"

// The symbols that are not removed: those that were read, in their order, and then by name those that threads added.
SymbolVector symbols_in_fixed_order(const Module *module, Arena *arena);

// Which symbols the module's data refers to.
#pragma once

#include "base/bitset.h"
#include "ir/module.h"

// The indices of the symbols whose addresses are in the initializers of variables, aliases and ifuncs.
BitSet symbols_in_initializers(const Module *module, Arena *scratch);

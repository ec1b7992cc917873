// Keeps computed gotos in a shape that register allocation can handle.
#pragma once

#include "ir/function.h"

// Leaves no block that two computed gotos lead to. Returns whether it has changed anything.
bool separate_computed_gotos(Function *function);

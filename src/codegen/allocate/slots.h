// The layout of a function's locals and spills.
#pragma once

#include "codegen/machine.h"

// Gives each slot that the code refers to, other than incoming ones, an offset of `start` or more, and removes the
// lifetime markers. Returns where the slots end. The most used come first, and locals whose lifetimes never meet share
// their place.
uint64_t lay_out_slots(MachineFunction *function, uint32_t start);

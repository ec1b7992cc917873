// The layout of a function's locals and spills.
#pragma once

#include "codegen/machine.h"

// Gives each slot that the code refers to, other than incoming ones, an offset of `start` or more. Returns where the
// slots end. The most used come first, and locals whose lifetimes never meet share their place. `sites` holds at least
// the instructions that name a slot, in the order of the code.
uint64_t lay_out_slots(MachineFunction *function, SiteVector sites, uint32_t start);

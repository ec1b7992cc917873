// Finds the phis that stand for a variable although no record says so, as after loop rotation or jump threading.
#pragma once

#include "ir/function.h"

// Adds debug records at such phis, and brings the others up to date. It runs before strength reduction replaces them.
void add_phi_records(Function *function);

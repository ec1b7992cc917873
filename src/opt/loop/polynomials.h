// Bit-by-bit CRC and carry-less multiplication.
#pragma once

#include "opt/loop/shape.h"

// If the loop, of one block, takes in at most a byte's bits to compute one such value, gives that value's users a
// look-up in a table instead.
bool replace_polynomial_loop(LoopShape *shape);

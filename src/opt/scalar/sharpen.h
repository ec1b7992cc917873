// Simplifies single instructions by the ranges and conditions that hold where they stand.
#pragma once

#include "analysis/conditions.h"

// Also learns from the instruction. Returns whether it changed or was replaced.
bool sharpen(Conditions *conditions, Value value);

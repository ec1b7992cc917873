// Lets a pass over one function add a table to the module.
#pragma once

#include "ir/constant.h"

// Returns the address of a new private array of these constants. No other function may choose the same `name`.
Value define_constant_table(Function *function, String name, Type entry_type, const Value *entries, uint32_t count);

// Reads the initializers of constant variables.
#pragma once

#include "ir/constant.h"

// What a load of `type` from `address` gives, if that is an OP_GLOBAL within a constant variable. None otherwise.
Value load_from_constant(Function *function, Value address, Type type);

// The same for an offset into any variable's initializer, though the variable may be written.
Value read_initializer(Function *function, const Symbol *variable, uint64_t offset, Type type);

// Copies up to `size` bytes from such an address. Returns how many are known, which stops at the variable's end.
size_t read_constant_bytes(const Function *function, Value address, uint8_t *bytes, size_t size);

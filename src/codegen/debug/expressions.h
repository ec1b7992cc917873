// LLVM's debug expressions, which are DWARF's operations and a few of its own.
#pragma once

#include "ir/debug_records.h"

typedef struct {
    uint32_t bit_offset, bit_size; // the piece of the variable that it is about; the size is 0 for all
    bool has_operations;
    bool is_computed; // it ends in DW_OP_stack_value
    bool is_supported;
    bool ends_in_load; // its last operation is DW_OP_deref
} ExpressionShape;

ExpressionShape expression_shape(const Module *module, Metadata expression);

// Appends the operations of a supported expression, but for the piece and a final DW_OP_stack_value.
void append_operations(const Module *module, Metadata expression, Buffer *out);

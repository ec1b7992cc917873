// Keeps the debugger's view of a variable when the alloca that it was declared in is taken apart or goes away.
#pragma once

#include "base/map.h"
#include "ir/function.h"

typedef struct {
    Function *function;
    IntegerMap first; // by alloca: one more than the index of a record that declares it
    uint32_t *next;   // by record: the same, for the next one
} Declarations;

// It lives in the scratch arena, and knows only the records that there are now.
Declarations find_declarations(Function *function);

// The variables in `alloca` hold `value` from the instruction `before` on.
void declare_value(const Declarations *declarations, Value alloca, Value value, Value before);

// `size` bytes of `alloca`, from `offset` on, now live in the alloca `piece`.
void declare_piece(const Declarations *declarations, Value alloca, Value piece, uint32_t offset, uint32_t size);

// Drops the declarations of the allocas that have been erased, and the values of the phis that were not needed.
void drop_erased_declarations(const Declarations *declarations);

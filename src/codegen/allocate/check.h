// The allocation checker, which proves that allocated code computes what the code before allocation did.
#pragma once

#include "codegen/allocate/allocate.h"

typedef struct AllocationRecord AllocationRecord;

// Numbers the instructions and remembers their operands.
AllocationRecord *record_for_checking(MachineFunction *function, const RegisterFile *file);

// Reports an internal error unless every operand meets its constraints and holds the right value on every path.
//
// The phis must still be there, and so must each instruction that the allocator will drop, with its virtual registers.
// A new copy has the number 0, and a rematerialized instruction that of its original.
void check_allocation(AllocationRecord *record);

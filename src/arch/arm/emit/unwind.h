// Unwind tables and call-site tables, as the exception-handling ABI for ARM defines them.
#pragma once

#include "codegen/machine.h"

static inline bool arm_needs_unwind_table(const MachineFunction *function) {
    return !function_has(function->source, FUNCTION_NOUNWIND) || function_has(function->source, FUNCTION_UWTABLE) || function->symbol->personality;
}

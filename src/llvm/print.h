// Prints IR as text that LLVM 22 accepts.
#pragma once

#include "ir/function.h"

// Prints the symbols that are not removed, each function with its `body`, and the metadata that they reach.
void print_module(Module *module, Buffer *output);

// For dumps: prints one function in any state, legalized too, with no declarations or metadata nodes.
void print_function(const Function *function, Buffer *output);

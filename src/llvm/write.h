// Writes IR as bitcode that LLVM 22 and Thimble read.
#pragma once

#include "ir/function.h"

// Writes the same module as print_module prints.
void write_bitcode(Module *module, Buffer *output);

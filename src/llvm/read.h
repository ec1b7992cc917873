// Reads LLVM IR, as text or as bitcode, from LLVM 14 to 22.
#pragma once

#include "ir/function.h"

typedef struct {
    String triple;      // if not empty, replaces the input's
    String data_layout; // the same
    // The layout for an input that gives none; may be null, and may return the empty string.
    String (*default_data_layout)(String triple);
    bool keeps_block_names;
    bool joins_blocks; // a block that only the one before it jumps to becomes part of that one
} ReadOptions;

// Reads all of an input but its function bodies. Further inputs are linked with what `module` holds, by the linker's
// rules. `file_name` and `contents` must outlive the module.
void read_module(Module *module, const char *file_name, String contents, const ReadOptions *options);

// Reads and verifies the body of a defined function, with no unreachable blocks. Threads may read different bodies at
// once. The result lives in `arena`; the caller releases `scratch`.
Function *read_body(Symbol *symbol, Arena *arena, Arena *scratch);

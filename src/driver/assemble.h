// The assembler and the disassembler, from bytes in memory to bytes in memory.
#pragma once

#include "driver/compile.h"

typedef struct {
    // With neither a triple nor a CPU nor an architecture, the assembler takes ARMv7-A until a directive says
    // otherwise, and the disassembler goes by the file's build attributes.
    const char *triple;
    const char *architecture; // as for -march
    TargetOptions target;

    bool adds_it_blocks;          // a conditional Thumb instruction needs no `it` before it
    bool has_no_executable_stack; // adds .note.GNU-stack
} AssemblyOptions;

// Both allocate in `arena`, and must run inside an attempt.

// Returns an ELF object.
SparseBuffer assemble(Arena *arena, Input input, const AssemblyOptions *options);

// Returns the listing of all code, or of `symbol` alone if that is not null.
String disassemble(Arena *arena, Input input, const AssemblyOptions *options, const char *symbol);

// How an assembler behaves, beyond its processor.
#pragma once

#include "base/common.h"

typedef struct {
    bool is_inline;      // its texts are parts of a compiled module
    bool adds_it_blocks; // a conditional Thumb instruction needs no `it` before it
    const char *const *include_folders;
    uint32_t include_folder_count;
    void (*warn)(void *context, const char *message);   // may be null
    void (*note_file)(void *context, const char *path); // hears of each included file; may be null
    void *warning_context;
} AssemblerOptions;

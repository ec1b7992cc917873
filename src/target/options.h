// The user's choices for code generation. A zeroed field leaves the choice to the module, and then to its triple.
#pragma once

#include "base/text.h"
#include "base/vector.h"

typedef enum { RELOCATION_FROM_MODULE, RELOCATION_STATIC, RELOCATION_PIC, RELOCATION_PIE } RelocationModel;
typedef enum { FRAME_POINTER_FROM_MODULE, FRAME_POINTER_NONE, FRAME_POINTER_NON_LEAF, FRAME_POINTER_ALL } FramePointer;

typedef struct {
    const char *cpu;
    const char *fpu;
    const char *features;        // as for llc's -mattr
    const char *float_abi;       // "soft", "softfp" or "hard"
    const char *instruction_set; // "arm" or "thumb"
    RelocationModel relocation_model;
    FramePointer frame_pointer;
    bool function_sections;
    bool data_sections;
    VECTOR(const char *) include_folders; // for assembly's .include and .incbin, after the current folder
    VECTOR(const char *) definitions;     // for assembly; each NAME=VALUE
    // Receives each warning as a complete diagnostic, on the thread that started the compilation. May be null.
    void (*warn)(void *context, const char *message);
    // Hears in the same way of each file that assembly includes.
    void (*note_file)(void *context, const char *path);
    void *warning_context;
} TargetOptions;

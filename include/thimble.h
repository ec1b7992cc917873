// libthimble: compiles LLVM IR in memory to a 32-bit ARM object in memory.
//
// The library has no global state and needs no setting up. Any number of threads may call it at once. It never exits,
// prints or touches a file, and a call that fails has released all that it allocated.
#ifndef THIMBLE_H
#define THIMBLE_H

#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum {
    THIMBLE_SUCCESS,
    THIMBLE_BAD_INPUT, // the IR is malformed, or asks for something unsupported
    THIMBLE_BAD_OPTIONS,
    THIMBLE_OUT_OF_MEMORY,
    THIMBLE_INTERNAL_ERROR, // a bug in Thimble
} ThimbleStatus;

// A function's own optnone, optsize or minsize attribute wins over the level.
typedef enum {
    THIMBLE_DEFAULT_LEVEL, // THIMBLE_O2
    THIMBLE_O0,
    THIMBLE_O1,
    THIMBLE_O2,
    THIMBLE_O3,
    THIMBLE_OS,
    THIMBLE_OZ,
} ThimbleLevel;

typedef enum { THIMBLE_OBJECT, THIMBLE_ASSEMBLY, THIMBLE_IR_TEXT } ThimbleOutputKind;
typedef enum { THIMBLE_DEFAULT_RELOCATION, THIMBLE_STATIC, THIMBLE_PIC, THIMBLE_PIE } ThimbleRelocationModel;
typedef enum { THIMBLE_WARNING, THIMBLE_ERROR } ThimbleSeverity;

// IR text or bitcode. Text needs no terminator.
typedef struct {
    const char *name; // for diagnostics; may be null
    const void *bytes;
    size_t size;
} ThimbleInput;

// Start from a zeroed structure. A choice that is left zero comes from the module, and then from its triple.
typedef struct {
    ThimbleLevel level;
    ThimbleOutputKind output;

    const char *triple;    // as "thumbv7em-none-eabihf"
    const char *cpu;       // as "cortex-m4"
    const char *fpu;       // as "fpv4-sp-d16"
    const char *features;  // as "+dsp,-fp64"
    const char *float_abi; // "soft", "softfp" or "hard"
    ThimbleRelocationModel relocation_model;
    bool function_sections;
    bool data_sections;

    // If not null, the inputs are the whole program, and only these symbols, separated by commas, stay visible.
    const char *kept_symbols;

    unsigned threads; // that this call may use, its caller's included; 0 means 1. The output does not depend on it.
    bool verify;      // run all checkers after every pass

    // Called on the calling thread with each message, such as "x.ll:3:7: error: ...", which lasts until it returns.
    void (*diagnose)(void *context, ThimbleSeverity severity, const char *message);
    void *context;
} ThimbleOptions;

typedef struct {
    char *bytes; // followed by a zero byte; the caller releases them with free()
    size_t size;
} ThimbleOutput;

// Links the inputs into one module and compiles it. `options` may be null. On failure, `output` is zeroed and one
// error has been diagnosed.
ThimbleStatus thimble_compile(const ThimbleInput *inputs, size_t input_count, const ThimbleOptions *options,
                              ThimbleOutput *output);

// As "0.1.0".
const char *thimble_version(void);

#ifdef __cplusplus
}
#endif

#endif

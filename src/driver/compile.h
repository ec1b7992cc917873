// The whole compiler, from IR in memory to its output in memory.
#pragma once

#include "codegen/backend.h"

typedef struct {
    const char *name; // for diagnostics
    String contents;  // IR text or bitcode
} Input;

// Hears, on the thread that started the compilation, how many of a stage's functions have been started.
typedef struct {
    void (*report)(void *context, const char *stage, uint32_t started, uint32_t count); // may be null
    void *context;
} ProgressListener;

typedef struct {
    uint8_t level; // 0 to 3; 2 for -Os and -Oz
    Goal goal;     // GOAL_NONE exactly when the level is 0
    OutputKind output;
    const char *triple; // replaces the module's, with its data layout
    TargetOptions target;
    unsigned threads; // 0 for one on each processor
    bool whole_program;
    String kept_symbols;     // separated by commas
    bool skips_optimizer;    // as llc does
    const char *passes;      // separated by commas: run these in place of the optimizer's pipeline
    const char *disabled;    // passes and techniques, separated by commas
    bool verify;             // run all checkers after every pass
    const char *print_after; // a pass, or "all"
    const char *explained;   // a function: dump it alone, with the names of the rules that fire in it
    bool time_passes;
    bool bisects;
    uint64_t bisect_limit; // optional steps to run, if `bisects`
    ProgressListener progress;
    // If not null, learns whether the input has assembly that could mean something else once linked with other IR:
    // text outside functions, with its own labels, macros and instruction set, or text that names a local symbol
    // which is not marked `used`, and which linking may thus rename unnoticed.
    bool *needs_own_object;
} CompileOptions;

// Writes the result to `output`, which is empty. Appends dumps, analyses and the time table to `log`, which holds what
// came before a failure too. Releases all its own memory either way. Must run inside an attempt.
void compile(const Input *inputs, uint32_t input_count, const CompileOptions *options, SparseBuffer *output,
             Buffer *log);

// The state of one run of the compiler, shared by the files of the driver.
#pragma once

#include "base/tasks.h"
#include "codegen/emit/neighbours.h"
#include "driver/compile.h"

typedef struct Compilation Compilation;

typedef struct {
    const char *name;
    uint64_t nanoseconds;
    uint64_t runs;
} PassTime;

// What one thread owns.
typedef struct {
    Compilation *compilation;
    Arena function_arena; // reset for each function
    Arena scratch;        // released after each pass
    Arena kept;           // compact bodies and finished code
    VECTOR(PassTime) times;
    bool is_searching; // in trial compilations, which are neither dumped nor counted as steps
} Worker;

struct Compilation {
    const CompileOptions *options;
    Module module;
    const Backend *backend; // null for an architecture that Thimble does not compile
    const Target *module_target;
    VECTOR(const Target *) targets;
    IntegerMap target_positions; // from a function's string attributes, counting from 1
    Neighbours neighbours;       // found just before the optimized functions are compiled
    Buffer *log;
    uint64_t optional_steps; // counted for --bisect
    Crew crew;
    unsigned worker_count;
    Worker workers[MAXIMUM_THREADS];
};

// What happens between begin_step and end_step is named in diagnostics and in the time table.
typedef struct {
    const char *name;
    uint64_t start;
    ArenaMark scratch;
} Step;

Step begin_step(Worker *worker, const char *name);
void end_step(Worker *worker, Step step);

// Counts an optional step, and says whether --disable and --bisect let it run.
bool may_take_step(Worker *worker, const char *name, const Symbol *symbol);

// Whether --print-after names the step. If so, writes a heading to the log.
bool start_dump(const Worker *worker, const char *name, const Symbol *symbol);

void print_pass_times(const Compilation *compilation);

static inline bool writes_ir(const CompileOptions *options) {
    return options->output == OUTPUT_IR_TEXT || options->output == OUTPUT_BITCODE;
}

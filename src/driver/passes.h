// Runs passes on one function.
#pragma once

#include "driver/compilation.h"

typedef enum {
#define PASS(identifier, name, function) PASS_##identifier,
#include "driver/passes.def"
#undef PASS
    PASS_COUNT
} Pass;

// Runs a pass unless the function is not to be optimized. Returns whether it changed anything.
bool run_pass(Worker *worker, Function *function, Pass pass);

// Runs a pass that correct code depends on, whatever the level and --bisect.
bool run_required_pass(Worker *worker, Function *function, Pass pass);

// Fails with a usage error unless a pass or a printer of an analysis has this name.
void check_pass_name(String name);

// Runs that, whatever the level.
void run_named_pass(Worker *worker, Function *function, String name);

// Fails with a usage error unless `name` is "all", or that of a pass over IR or machine IR.
void check_dump_name(const Compilation *compilation, const char *text);

// Whether a pass over IR or machine IR has this name, and correct code does not depend on it.
bool is_optional_pass(const Compilation *compilation, String name);

// Selects, and runs the back end's passes.
MachineFunction *run_machine_passes(Worker *worker, Function *function);

// Leaves the finished code in the function's symbol.
void finish_machine_code(Worker *worker, MachineFunction *function);

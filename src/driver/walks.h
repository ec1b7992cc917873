// The driver's walks over the functions of a module. Each shares its functions among the workers.
#pragma once

#include "driver/compilation.h"

typedef void FunctionAction(Worker *worker, Function *function);

// Reads the bodies that are reached and not read yet, and removes the definitions that are not reached, unless
// `keeps_everything`. `action`, if not null, runs on each new body before the symbols that it names are followed.
void read_reached_bodies(Compilation *compilation, bool keeps_everything, FunctionAction *action);

// Runs `action` on a working copy of each body, callees first.
void walk_bottom_up(Compilation *compilation, const char *stage, FunctionAction *action);

// Makes a compact copy of `function` its symbol's body.
void keep_body(Worker *worker, Function *function);

// Keeps the body that the symbol has already. What is made for it from now on goes in this worker's arenas.
void adopt_body(Worker *worker, Symbol *symbol);

// The target of a function with these attributes, or with null the module's. When the output is IR, what the back end
// refuses gets the module's present target, so that IR for any system can be optimized.
const Target *target_for(Compilation *compilation, const FunctionAttributes *attributes);

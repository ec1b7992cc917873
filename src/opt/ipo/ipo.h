// The passes that look across functions.
#pragma once

#include "ir/function.h"

// Function passes for a bottom-up walk. Each returns whether it changed the function.

// Turns !alias.scope and !noalias into Scopes, but for those that are declared in a loop.
bool import_alias_scopes(Function *function);

// Records in Scopes what noalias parameters promise, so that it outlives inlining.
bool scope_arguments(Function *function);

// Inlines the calls that pay, or under GOAL_NONE those that must be inlined.
bool inline_calls(Function *function);

// The calls through pointers, in the function's own arena, and later whether any of them has become direct.
ValueVector find_indirect_calls(const Function *function);
bool has_gained_callee(const Function *function, ValueVector indirect_calls);

// Whether the function, as far as can be told before it is simplified, will be inlined into its only caller.
bool will_be_absorbed(const Function *function);

// Records in the symbol what callers may assume of the function: its effects, and those on its arguments.
bool infer_attributes(Function *function);

// Before inlining: the longest chain of callees, each with one caller, that will have become part of the function.
uint32_t absorbed_chain_length(const Function *compact);

// Records in the symbol what inlining its compact body would take. Allocates in the body's arena.
void summarize_for_inlining(Function *compact, uint32_t chain_length);

// Module passes. The first two rely on what find_reached_symbols has set.

// Makes local variables that are never written constant, and removes the stores to those that are never read.
void simplify_variables(Module *module, Arena *scratch);

// In functions whose calls are all known, replaces constant arguments and results, removes unused ones, and passes by
// value what callers keep in an alloca only to have it read.
void simplify_signatures(Module *module, Arena *scratch);

// Adds to declarations of C library functions the attributes that the standard implies.
void describe_library_functions(Module *module, Arena *scratch);

// Passes a pointer that goes from call to call in a callee-saved register. Only code generation may follow.
void choose_resident_parameters(Module *module, Arena *scratch);

// Whether uses of the symbol may appear as late as instruction selection, or in the libraries that the program is
// linked with. Those in sight are then not all, even if it is local.
bool is_runtime_symbol(const Symbol *symbol);

// Keeps one input's static `round` or `memcpy` from catching the library calls that are made for the others.
void rename_runtime_namesakes(Module *module);

// Makes every definition local but those that `kept`, separated by commas, names and those that must stay visible.
void internalize(Module *module, String kept);

// Whether the real size of a function that has been summarized could change how it is inlined; and if so, that size.
bool is_worth_measuring(const Function *compact);
void note_measured_size(const Function *compact, uint32_t bytes);

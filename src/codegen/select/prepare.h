// Rewrites of a legalized function that come directly before selection. No other pass may follow them.
#pragma once

#include "ir/function.h"

// Rewrites the values that loops carry so that they need fewer copies and extensions.
void shape_loop_values(Function *function);

// Turns switches into trees of comparisons, bit tests and tables of at most `most_entries`, which may be 0. A switch
// that remains is a table: its operand is below jump_table_size, and its default serves the entries without a case.
void lower_switches(Function *function, uint32_t most_entries);

static inline uint32_t jump_table_size(const Function *function, Value table) {
    return instruction_of(function, table)->extra;
}

// Turns a branch on `a and b` or `a or b` into two branches.
void split_branch_conditions(Function *function);

// Decides where the constants are made that conditional edges bring to phis.
void shape_constant_edges(Function *function);

// Marks the calls that should leave the function directly, of those that `is_possible` accepts, and the returns that
// they replace.
void choose_tail_calls(Function *function, bool (*is_possible)(const Function *function, Value call));

// Of a call or a return.
static inline bool is_part_of_tail_call(const Function *function, Value value) {
    return instruction_of(function, value)->detail;
}

// What is done to each function, in the order that the driver does it.
#pragma once

#include "driver/compilation.h"

// Straight after the body is read.
void clean_up_function(Worker *worker, Function *function);

// In the first bottom-up walk. Callers may inline the result. Returns false if it has surely changed nothing.
bool optimize_function(Worker *worker, Function *function);

// In the second: the changes that would mislead the inliner or hide facts from callers.
void tune_function(Worker *worker, Function *function);

// From IR to the machine code in the function's symbol.
void generate_code(Worker *worker, Function *function);

// Both of those. Code for size is compiled in several ways, and the cheapest is kept.
void tune_and_generate(Worker *worker, Function *function);

// After a body has been summarized: gives the inliner its real size, if it is small and optimized for size.
void measure_for_inlining(Worker *worker, const Function *compact);

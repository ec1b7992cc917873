// Compares instructions, and lets one stand for another or run where it did not.
#pragma once

#include "ir/function.h"

// Whether the two do the same to operands of the same types, and may be merged. Promises and alignments may differ.
bool have_same_operation(const Function *function, Value a, Value b);

bool have_same_operands(const Function *function, Value a, Value b);

// Weakens what `kept` promises to what `other` promises too, alignment included.
void merge_promises(Function *function, Value kept, Value other);

// Drops the annotations and attributes that held only where the instruction stood.
void prepare_to_speculate(Function *function, Value value);

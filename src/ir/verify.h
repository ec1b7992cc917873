// Checks that a function is well formed: its types, the shape of its blocks, and that definitions dominate uses.
#pragma once

#include "ir/function.h"

typedef struct {
    const char *message; // null if nothing is wrong
    Value value;         // the instruction at fault, if it is one
} Fault;

// What is wrong with the types or details of one instruction, constant expressions included, or null.
const char *instruction_fault(const Function *function, Value value);

// The first fault of a kind that input can have. Unreachable blocks are allowed.
Fault find_fault(Function *function);

// Fails with `kind` unless the function is well formed. FAILURE_INTERNAL also checks what only a pass can break:
// links, edges, switch cases and use counts. A legalized function is held to looser type rules.
void verify_function(Function *function, FailureKind kind);

// What the source's variables hold, on the way from selection to finished code. All of it stands beside the machine
// instructions and is never read by a pass, so it cannot change them. docs/debug-information.md tells the whole way.
#pragma once

#include "codegen/machine.h"

// A variable of a function, or of one inlined call.
typedef struct {
    Metadata node;
    Interned inlined_at;
    uint32_t first_subject;
} DebugVariable;

// A variable or a piece of one. Subjects are numbered from 1.
typedef struct {
    uint32_t variable;
    uint32_t bit_offset, bit_size; // the size is 0 for all of it
    uint32_t next;                 // of the same variable, or 0
} DebugSubject;

// The frame's offsets count from its base, and the incoming ones from the stack pointer on entry.
typedef enum {
    WHERE_UNKNOWN,
    WHERE_REGISTER,
    WHERE_FRAME,

    // No instruction changes the rest.
    WHERE_INCOMING,
    WHERE_CONSTANT,
    WHERE_FRAME_ADDRESS, // until the frame is lowered, the number is that of a slot
    WHERE_INCOMING_ADDRESS,
    WHERE_ENTRY_VALUE, // what a register held on entry, which a debugger finds from the caller
} WhereKind;

// Where a value is.
typedef struct {
    WhereKind kind;
    int64_t number; // a register, an offset or the constant
} Where;

static inline bool is_same_where(Where a, Where b) {
    return a.kind == b.kind && a.number == b.number;
}

// How a variable follows from a value.
typedef struct {
    uint32_t is_indirect; // the result is the variable's address
    int32_t addend;       // is added to the value first
    Metadata expression;  // none if it has no operations
} Derivation;

// From some point on, a subject has a new value, which may be in several places or in none.
typedef struct {
    uint32_t subject;
    Derivation derivation;
    Where lasting; // of a kind that no instruction changes
    Register reg;
    uint32_t slot;       // one more than its number
    MachineBlock *block; // null if it holds throughout the function
    // Until allocation the instruction that it precedes. Then the one that it follows, or null at the block's start.
    const MachineInstruction *instruction;
    bool needs_instruction; // that is what makes the value
} DebugBinding;

typedef VECTOR(DebugVariable) DebugVariables;
typedef VECTOR(DebugSubject) DebugSubjects;

typedef struct DebugBindings {
    DebugVariables variables;
    DebugSubjects subjects;
    VECTOR(DebugBinding) bindings;
} DebugBindings;

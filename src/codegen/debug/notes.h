// What a debugger is told about one finished function. Each instruction has a position, counted from 1 through the
// blocks in their order, and a note there. Position 0 is the function's start.
#pragma once

#include "base/map.h"
#include "codegen/debug/bindings.h"
#include "codegen/emit/stream.h"

typedef struct {
    Interned location; // none where the code has no line of its own
    uint32_t depth;    // of the stack pointer, below its value on entry
    bool has_pointer;  // the frame pointer is set up
    bool ends_prologue;
    bool is_needed; // something changes here, so the address must be known
} DebugNote;

// A register is saved whenever the stack is as deep as its place.
typedef struct {
    uint16_t number; // DWARF's
    uint32_t depth;
} SavedRegister;

typedef struct {
    uint32_t first, end; // positions
} DebugSpan;

// The function, a block or an inlined call.
typedef struct DebugScope {
    Metadata node;
    Interned inlined_at;
    struct DebugScope *parent;
    VECTOR(DebugSpan) spans;
    struct Entry *entry;
} DebugScope;

typedef struct {
    VECTOR(DebugScope *) all; // the function's own first
    IntegerMap numbers;       // by node and call: one more than the place in `all`
} DebugScopes;

// Places change at moments. Twice a position is just before its instruction. The moment before that is within the
// instruction before, which is where a debugger looks while that call runs.
typedef uint32_t DebugMoment;

// Registers have DWARF's numbers.
typedef struct {
    DebugMoment moment;
    uint32_t subject;
    Where where;
    Derivation derivation;
} DebugChange;

// What a register holds at a call, in a place that outlasts the call.
typedef struct {
    uint16_t number; // DWARF's
    Where where;
} DebugArgument;

typedef struct {
    uint32_t position;
    bool is_tail;
    const Symbol *callee; // if direct
    VECTOR(DebugArgument) arguments;
} DebugCall;

typedef struct FunctionNotes {
    const Symbol *symbol;
    Metadata subprogram; // none for code that the compiler has made
    VECTOR(DebugNote) notes;
    VECTOR(SavedRegister) saved;
    uint16_t pointer, base; // DWARF's numbers
    uint32_t pointer_depth;
    uint32_t base_depth; // unless the stack is realigned
    bool is_realigned;

    DebugScopes scopes;
    DebugVariables variables;
    DebugSubjects subjects;
    VECTOR(DebugChange) changes; // in the order of their moments
    VECTOR(DebugCall) calls;     // in the order of their positions

    StreamValue *addresses; // by position, with one more for the end; set as the code is written
    uint32_t reached;       // how many are
} FunctionNotes;

// Says that the address of a position will be asked for.
static inline void need_address(FunctionNotes *notes, uint32_t position) {
    if (position < notes->notes.count) notes->notes.items[position].is_needed = true;
}

// Whether the module asks for debug information.
bool has_debug_units(const Module *module);

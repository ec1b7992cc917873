// What a debugger is told about one finished function. Its code is cut into stretches, each with a note.
#pragma once

#include "codegen/debug/bindings.h"
#include "codegen/emit/stream.h"

typedef struct {
    Interned location; // none where the code has no line of its own
    uint32_t depth;    // of the stack pointer, below its value on entry
    bool has_pointer;  // the frame pointer is set up
    bool ends_prologue;
} DebugNote;

// A register is saved whenever the stack is as deep as its place.
typedef struct {
    uint16_t number; // DWARF's
    uint32_t depth;
} SavedRegister;

typedef struct FunctionNotes {
    Metadata subprogram; // none for code that the compiler has made
    VECTOR(DebugNote) notes;
    VECTOR(SavedRegister) saved;
    uint16_t pointer, base; // DWARF's numbers
    uint32_t pointer_depth;
    uint32_t base_depth; // unless the stack is realigned
    bool is_realigned;

    DebugBindings variables; // only the subjects and homes
    DebugChanges changes;    // their positions are notes, and their registers DWARF's numbers

    StreamValue *addresses; // by note, with one more for the end; set as the code is written
    uint32_t reached;       // how many are
} FunctionNotes;

// Whether the module asks for debug information.
bool has_debug_units(const Module *module);

// Writes DWARF, as an object or as text. A target calls begin_debug_function, then reach_debug_note as it writes the
// code, then end_debug_function; and when all is written, finish_debug_information.
#pragma once

#include "codegen/debug/notes.h"
#include "codegen/emit/emitter.h"
#include "mc/call_frames.h"

typedef struct DebugWriter {
    Emitter *emitter;
    unsigned version;      // 4 or 5
    uint8_t tls_specifier; // for a variable's offset in its module's thread-local block
    VECTOR(FunctionNotes *) functions;
    StringMap file_numbers; // by folder and name
    IntegerMap files;       // by node: one more than its number
    uint32_t label_count;

    // Of the function that is being written.
    FunctionNotes *notes;
    McSymbol *start;
    CallFrame *frame;
    DebugNote last;
    uint32_t last_file, last_line, last_column;
} DebugWriter;

// Null if the module asks for no debug information.
DebugWriter *create_debug_writer(Emitter *emitter, uint8_t tls_specifier);

void begin_debug_function(DebugWriter *writer, FunctionNotes *notes);

// The code at a position, and at any that were skipped before it, starts here.
void reach_debug_note(DebugWriter *writer, uint32_t position);

void end_debug_function(DebugWriter *writer);
void finish_debug_information(DebugWriter *writer);

// For the other files of this folder.

uint32_t debug_file_number(DebugWriter *writer, Metadata file);
McSection *debug_section(const DebugWriter *writer, const char *name);

// The stream's current place, as an address.
StreamValue debug_place(DebugWriter *writer);

// The file that a scope is in.
Metadata file_of_scope(const Module *module, Metadata scope);

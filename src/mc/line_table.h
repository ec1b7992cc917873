// DWARF's line table. The compiler and the assembler add rows to an object, and mc_object_write appends the table to
// .debug_line: in version 5 if a file has the number 0, and otherwise in version 4.
#pragma once

#include "mc/object.h"

enum { MD5_SIZE = 16 };

typedef struct LineFile {
    String folder, name;
    String checksum; // empty, or MD5_SIZE bytes
} LineFile;

enum { LINE_IS_STATEMENT = 1, LINE_ENDS_PROLOGUE = 2, LINE_BEGINS_EPILOGUE = 4 };

typedef struct LineRow {
    const McSymbol *label; // must be defined; the row's address is `offset` after it
    uint32_t offset;
    uint32_t file, line, column;
    uint8_t flags;
} LineRow;

void mc_set_line_file(McObject *object, uint32_t number, LineFile file);
bool mc_has_line_file(const McObject *object, uint32_t number);

// Within a section, rows must come in the order of their addresses.
void mc_add_line(McObject *object, LineRow row);

void mc_write_line_table(McObject *object);

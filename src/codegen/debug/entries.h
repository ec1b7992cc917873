// The tree of DWARF's debugging information entries for one compile unit, and the sections that it is written to.
#pragma once

#include "codegen/debug/writer.h"
#include "obj/dwarf_entries.h"

// Bytes with addresses among them, which are written to a section at the end.
typedef struct {
    uint32_t offset;
    StreamValue value;
} DebugAddress;

typedef struct {
    Buffer bytes;
    VECTOR(DebugAddress) addresses;
    StreamValue start; // of the section
    StreamValue base;  // of the list that is being written, if it has one
} DebugBytes;

void append_debug_address(DebugBytes *out, StreamValue value);

// The place in `table` where the next byte goes.
static inline StreamValue next_in(const DebugBytes *table) {
    return (StreamValue){table->start.symbol, .addend = table->start.addend + table->bytes.count};
}

typedef struct Entry Entry;
typedef struct EntryAttribute EntryAttribute;

struct Entry {
    uint16_t tag;
    uint32_t offset; // in its unit, once that is written
    Entry *parent, *first_child, *last_child, *sibling;
    EntryAttribute *first_attribute, *last_attribute;
};

// What all units share.
typedef struct {
    DebugWriter *writer;
    Arena *arena;
    DebugBytes information, abbreviations, strings, ranges, locations;
    StreamValue lines;
    StringMap string_offsets, abbreviation_codes;
} DebugTables;

DebugTables *create_debug_tables(DebugWriter *writer);

// A null parent may be given later.
Entry *create_entry(DebugTables *tables, unsigned tag, Entry *parent);
void adopt_entry(Entry *parent, Entry *child);
void adopt_entry_first(Entry *parent, Entry *child);

void add_flag(DebugTables *tables, Entry *entry, unsigned name);
void add_unsigned(DebugTables *tables, Entry *entry, unsigned name, uint64_t number);
void add_signed(DebugTables *tables, Entry *entry, unsigned name, int64_t number);
void add_string(DebugTables *tables, Entry *entry, unsigned name, String text);
void add_reference(DebugTables *tables, Entry *entry, unsigned name, const Entry *target);

// `form` is one of four bytes, such as DW_FORM_addr or DW_FORM_sec_offset.
void add_address(DebugTables *tables, Entry *entry, unsigned name, unsigned form, StreamValue value);

// An expression. If `address` has a symbol, it fills the four bytes after the first operation's code.
void add_expression(DebugTables *tables, Entry *entry, unsigned name, String bytes, StreamValue address);

// Starts an item of a list of ranges or of locations. Returns false, having added nothing, if it is empty. The
// items of a list lie in one function, in order, and where their distances are known they share one relocation.
bool append_list_range(DebugTables *tables, DebugBytes *list, StreamValue start, StreamValue end);

// An item of a list that spans several functions, any of which the linker may drop.
void append_absolute_range(DebugTables *tables, DebugBytes *list, StreamValue start, StreamValue end);
void end_list(DebugTables *tables, DebugBytes *list);

void write_unit(DebugTables *tables, Entry *root);
void write_debug_tables(DebugTables *tables);

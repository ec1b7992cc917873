// Reads the container of bitcode: nested blocks of records, each a code and a list of numbers.
#pragma once

#include "llvm/bitcode/codes.h"

typedef VECTOR(const struct Abbreviation *) AbbreviationVector;

typedef struct {
    String bytes;
    AbbreviationVector shared[BLOCK_KIND_COUNT]; // those that each block of a kind starts with
} Bitstream;

// A place in one block. Its memory, and that of its current record, comes from `arena`.
typedef struct {
    String bytes;
    Arena *arena;
    uint32_t *reported_offset; // the column of the activity's position
    uint64_t position, end;    // in bits
    unsigned width;            // of an abbreviation's number
    uint32_t field_capacity;
    uint64_t *fields;
    AbbreviationVector abbreviations;
} Cursor;

// A record, or an inner block, which the cursor has already passed.
typedef struct {
    uint32_t code;        // of a block, its kind
    uint32_t count, next; // `next` is the first field that is not taken yet
    const uint64_t *fields;
    String blob;
    uint64_t block; // where enter_block finds it; 0 for a record
} Record;

// After the magic number.
Cursor top_level_cursor(const Bitstream *stream, Arena *arena);
Cursor enter_block(const Bitstream *stream, Arena *arena, BlockKind kind, uint64_t block);

// False at the end of the block. The fields hold until the next call.
bool next_entry(Cursor *cursor, Record *record);

// The same, but passes over inner blocks.
static inline bool next_record(Cursor *cursor, Record *record) {
    while (next_entry(cursor, record))
        if (!record->block) return true;
    return false;
}

// Reads the block that defines the shared abbreviations.
void read_block_info(Bitstream *stream, Arena *arena, uint64_t block);

// Reads `count` numbers that are packed in `bytes` in chunks of six bits.
void read_packed_numbers(String bytes, uint64_t *numbers, uint64_t count);

_Noreturn void fail_malformed(const char *what);

// The next field, which must exist.
static inline uint64_t take_field(Record *record) {
    if (UNLIKELY(record->next >= record->count)) fail_malformed("a record is too short");
    return record->fields[record->next++];
}

static inline uint32_t fields_left(const Record *record) {
    return record->count - record->next;
}

// 0 for a field that older writers leave out.
static inline uint64_t take_optional_field(Record *record) {
    return fields_left(record) ? record->fields[record->next++] : 0;
}

static inline uint64_t field_at(const Record *record, uint32_t position) {
    return position < record->count ? record->fields[position] : 0;
}

// The next `length` fields, as characters.
String take_string(Record *record, uint64_t length, Arena *arena);

// A record whose fields outlive the cursor's next step.
static inline Record copy_record(const Record *record, Arena *arena) {
    Record copy = *record;
    copy.fields = arena_copy(arena, record->fields, record->count * sizeof *record->fields);
    return copy;
}

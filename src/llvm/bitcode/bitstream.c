// Decodes bits into records. Each field costs one unaligned load, and every length is checked against the bits that
// are left before memory is taken for it.
#include "llvm/bitcode/bitstream.h"

#include <endian.h>

#include "base/bits.h"

typedef enum {
    ENCODING_LITERAL,
    ENCODING_FIXED,
    ENCODING_VARIABLE,
    ENCODING_ARRAY,
    ENCODING_CHARACTER,
    ENCODING_BLOB
} Encoding;

// Scalars of all encodings are read alike, with no branch on the encoding: a literal has no bits, and a fixed field no
// bit that says that more follow.
typedef struct {
    uint64_t literal;
    uint32_t mask, more;
    uint32_t width;
    Encoding encoding;
} FieldFormat;

// The code and the scalar fields come first; then there may be an array and its element's format, or a blob.
typedef struct Abbreviation {
    uint32_t scalar_count;
    Encoding tail;
    bool has_characters;
    FieldFormat formats[];
} Abbreviation;

// Kept apart from the cursor, so that it stays in registers.
typedef struct {
    const char *bytes;
    uint64_t size;
    uint64_t position;
} Bits;

_Noreturn void fail_malformed(const char *what) {
    fail_input("malformed bitcode: %s", what);
}

static _Noreturn void fail_cut_short(void) {
    fail_input("the bitcode is cut short");
}

__attribute__((cold, noinline)) static uint64_t load_last_bytes(const char *bytes, uint64_t size, uint64_t offset) {
    if (offset >= size) fail_cut_short();
    uint64_t word = 0;
    memcpy(&word, bytes + offset, size - offset);
    return word;
}

// At least 57 bits.
static inline uint64_t peek(const Bits *bits) {
    uint64_t offset = bits->position / 8;
    uint64_t word;
    if (UNLIKELY(offset + sizeof word > bits->size))
        word = load_last_bytes(bits->bytes, bits->size, offset);
    else
        memcpy(&word, bits->bytes + offset, sizeof word);
    return le64toh(word) >> bits->position % 8;
}

static inline uint64_t read_fixed(Bits *bits, unsigned width) {
    uint64_t value = peek(bits) & ((UINT64_C(1) << width) - 1);
    bits->position += width;
    return value;
}

// Goes on from the first chunk of a number whose chunks each end with a bit that says that another follows.
static inline uint64_t read_further_chunks(Bits *bits, uint64_t chunk, unsigned width) {
    uint64_t more = UINT64_C(1) << (width - 1);
    uint64_t value = chunk - more;
    for (unsigned shift = width - 1; chunk & more; shift += width - 1) {
        if (shift >= 64) fail_malformed("a number has more than 64 bits");
        chunk = read_fixed(bits, width);
        value |= (chunk & (more - 1)) << shift;
    }
    return value;
}

static inline uint64_t read_variable(Bits *bits, unsigned width) {
    uint64_t chunk = read_fixed(bits, width);
    return chunk >> (width - 1) ? read_further_chunks(bits, chunk, width) : chunk;
}

static inline uint64_t read_scalar(Bits *bits, const FieldFormat *format) {
    uint64_t chunk = peek(bits) & format->mask;
    bits->position += format->width;
    return chunk & format->more ? read_further_chunks(bits, chunk, format->width) : chunk | format->literal;
}

static inline uint32_t read_length(Bits *bits, uint64_t end, unsigned width) {
    uint64_t length = read_variable(bits, width);
    if (length >> 31 || bits->position + length > end) fail_malformed("a record is longer than its block");
    return (uint32_t)length;
}

static Bits bits_at(const Bitstream *stream, uint64_t position) {
    return (Bits){stream->bytes.data, stream->bytes.length, position};
}

void read_packed_numbers(String bytes, uint64_t *numbers, uint64_t count) {
    Bits bits = {bytes.data, bytes.length, 0};
    for (uint64_t index = 0; index < count; index++) numbers[index] = read_variable(&bits, 6);
}

static FieldFormat read_format(Bits *bits) {
    if (read_fixed(bits, 1)) return (FieldFormat){read_variable(bits, 8)};
    Encoding encoding = (Encoding)read_fixed(bits, 3);
    if (encoding == ENCODING_LITERAL || encoding > ENCODING_BLOB) fail_malformed("an unknown encoding");
    uint64_t width = encoding <= ENCODING_VARIABLE ? read_variable(bits, 5) : 6;
    if (width > 32 || (encoding == ENCODING_VARIABLE && width == 1)) fail_malformed("a field has an impossible width");
    uint32_t mask = (uint32_t)low_mask((unsigned)width);
    return (FieldFormat){0, mask, encoding == ENCODING_VARIABLE ? mask ^ mask >> 1 : 0, (uint32_t)width, encoding};
}

static bool is_scalar(FieldFormat format) {
    return format.encoding != ENCODING_ARRAY && format.encoding != ENCODING_BLOB;
}

__attribute__((noinline)) static const Abbreviation *read_abbreviation(Cursor *cursor) {
    Bits bits = bits_at(cursor->stream, cursor->position);
    uint32_t count = read_length(&bits, cursor->end, 5);
    Abbreviation *abbreviation = arena_allocate(cursor->arena, sizeof *abbreviation + count * sizeof(FieldFormat));
    FieldFormat *formats = abbreviation->formats;
    for (uint32_t index = 0; index < count; index++) formats[index] = read_format(&bits);
    uint32_t scalars = 0;
    while (scalars < count && is_scalar(formats[scalars])) scalars++;
    *abbreviation = (Abbreviation){scalars, scalars < count ? formats[scalars].encoding : ENCODING_LITERAL};
    for (uint32_t index = 0; index < count; index++)
        abbreviation->has_characters |= formats[index].encoding == ENCODING_CHARACTER;
    uint32_t tail_length = abbreviation->tail == ENCODING_ARRAY ? 2 : abbreviation->tail == ENCODING_BLOB;
    if (!scalars || scalars + tail_length != count || (tail_length == 2 && !is_scalar(formats[count - 1])))
        fail_malformed("an abbreviation has an impossible form");
    cursor->position = bits.position;
    return abbreviation;
}

static void decode_characters(const Abbreviation *abbreviation, uint64_t *fields, uint32_t count) {
    static const char CHARACTERS[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._";
    uint32_t scalars = abbreviation->scalar_count;
    for (uint32_t index = 0; index < count; index++)
        if (abbreviation->formats[index + 1 < scalars ? index + 1 : scalars + 1].encoding == ENCODING_CHARACTER)
            fields[index] = (uint64_t)CHARACTERS[fields[index]];
}

static inline void read_abbreviated(Cursor *cursor, Bits *bits, const Abbreviation *abbreviation, Record *record) {
    uint32_t count = abbreviation->scalar_count - 1;
    vector_reserve(cursor->arena, &cursor->fields, count);
    record->code = (uint32_t)read_scalar(bits, abbreviation->formats);
    uint64_t *fields = cursor->fields.items;
    for (uint32_t index = 0; index < count; index++)
        fields[index] = read_scalar(bits, &abbreviation->formats[index + 1]);
    if (abbreviation->tail == ENCODING_ARRAY) {
        FieldFormat element = abbreviation->formats[count + 2];
        uint32_t total = count + read_length(bits, cursor->end, 6);
        cursor->fields.count = count;
        vector_reserve(cursor->arena, &cursor->fields, total);
        cursor->fields.count = 0;
        for (fields = cursor->fields.items; count < total; count++) fields[count] = read_scalar(bits, &element);
    } else if (abbreviation->tail == ENCODING_BLOB) {
        uint64_t length = read_length(bits, cursor->end, 6);
        uint64_t start = align_up(bits->position, 32);
        bits->position = align_up(start + length * 8, 32);
        if (bits->position > cursor->end) fail_malformed("a blob is longer than its block");
        record->blob = (String){bits->bytes + start / 8, length};
    }
    record->count = count;
    if (UNLIKELY(abbreviation->has_characters)) decode_characters(abbreviation, fields, count);
}

static inline void read_unabbreviated(Cursor *cursor, Bits *bits, Record *record) {
    record->code = (uint32_t)read_variable(bits, 6);
    uint32_t count = record->count = read_length(bits, cursor->end, 6);
    vector_reserve(cursor->arena, &cursor->fields, count);
    uint64_t *fields = cursor->fields.items;
    for (uint32_t index = 0; index < count; index++) fields[index] = read_variable(bits, 6);
}

// Reads the width and the length that start a block. Returns where it ends.
static uint64_t read_block_header(Bits *bits, unsigned *width) {
    uint64_t number_width = read_variable(bits, 4);
    if (number_width < 2 || number_width > 32) fail_malformed("a block has an impossible width");
    *width = (unsigned)number_width;
    bits->position = align_up(bits->position, 32);
    uint64_t length = read_fixed(bits, 32) * 32;
    if (bits->position + length > bits->size * 8) fail_cut_short();
    return bits->position + length;
}

__attribute__((noinline)) static void pass_block(Cursor *cursor, Record *record) {
    Bits bits = bits_at(cursor->stream, cursor->position);
    unsigned width;
    record->code = (uint32_t)read_variable(&bits, 8);
    record->block = bits.position;
    cursor->position = read_block_header(&bits, &width);
}

Cursor top_level_cursor(const Bitstream *stream, Arena *arena) {
    return (Cursor){stream, arena, &current_activity()->position.column, 32, stream->bytes.length * 8, 2};
}

Cursor enter_block(const Bitstream *stream, Arena *arena, BlockKind kind, uint64_t block) {
    Cursor cursor = top_level_cursor(stream, arena);
    Bits bits = bits_at(stream, block);
    cursor.end = read_block_header(&bits, &cursor.width);
    cursor.position = bits.position;
    cursor.abbreviations = stream->shared[kind];
    cursor.abbreviations.capacity = cursor.abbreviations.count; // so that adding one makes a copy
    return cursor;
}

// Returns the number that starts the entry.
static inline uint64_t read_entry(Cursor *cursor, Record *record) {
    *cursor->reported_offset = (uint32_t)(cursor->position / 8);
    if (UNLIKELY(cursor->position >= cursor->end)) fail_malformed("a block runs past its length");
    Bits bits = bits_at(cursor->stream, cursor->position);
    uint64_t number = read_fixed(&bits, cursor->width);
    *record = (Record){0};
    if (number >= FIRST_ABBREVIATION) {
        if (number - FIRST_ABBREVIATION >= cursor->abbreviations.count)
            fail_malformed("an abbreviation is not defined");
        read_abbreviated(cursor, &bits, cursor->abbreviations.items[number - FIRST_ABBREVIATION], record);
    } else if (number == UNABBREVIATED_RECORD) {
        read_unabbreviated(cursor, &bits, record);
    }
    cursor->position = bits.position;
    record->fields = cursor->fields.items;
    return number;
}

bool next_entry(Cursor *cursor, Record *record) {
    uint64_t number;
    while (UNLIKELY((number = read_entry(cursor, record)) == DEFINE_ABBREVIATION))
        vector_push(cursor->arena, &cursor->abbreviations, read_abbreviation(cursor));
    if (UNLIKELY(number == ENTER_BLOCK)) pass_block(cursor, record);
    return number != END_BLOCK;
}

bool next_record(Cursor *cursor, Record *record) {
    while (next_entry(cursor, record))
        if (!record->block) return true;
    return false;
}

// The abbreviations that come before each record, and before the end, belong to the kind of block selected last.
void read_block_info(Bitstream *stream, Arena *arena, uint64_t block) {
    Cursor cursor = enter_block(stream, arena, BLOCK_INFO, block);
    uint64_t selected = BLOCK_KIND_COUNT;
    for (bool has_more = true; has_more;) {
        Record record;
        has_more = next_record(&cursor, &record);
        if (selected != BLOCK_INFO && selected < BLOCK_KIND_COUNT)
            FOR_EACH(abbreviation, &cursor.abbreviations) vector_push(arena, &stream->shared[selected], *abbreviation);
        cursor.abbreviations.count = 0;
        if (has_more && record.code == INFO_SELECT_BLOCK) selected = take_field(&record);
    }
}

String take_string(Record *record, uint64_t length, Arena *arena) {
    if (length > fields_left(record)) fail_malformed("a string is longer than its record");
    char *characters = arena_allocate(arena, length + 1);
    for (uint64_t index = 0; index < length; index++) characters[index] = (char)record->fields[record->next++];
    characters[length] = '\0';
    return (String){characters, length};
}

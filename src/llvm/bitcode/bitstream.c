// Decodes bits into records. Most records fit in the one word that is loaded at their start, and every length is
// checked against the bits that are left before memory is taken for it.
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
    bool is_plain; // a literal code and a few numbers, for which a cursor always has room
    FieldFormat formats[];
} Abbreviation;

enum { MOST_PLAIN_FIELDS = 32, WINDOW_BITS = 57 };

// Kept apart from the cursor, so that it stays in registers.
typedef struct {
    const String *bytes;
    uint64_t window;
    uint64_t available, window_end; // in bits
    bool is_fixed;                  // the window does not move, and `available` wraps around if too much is read
} Bits;

_Noreturn void fail_malformed(const char *what) {
    fail_input("malformed bitcode: %s", what);
}

static _Noreturn void fail_cut_short(void) {
    fail_input("the bitcode is cut short");
}

static inline uint64_t load_last_bytes(const String *bytes, uint64_t offset) {
    if (offset >= bytes->length) fail_cut_short();
    uint64_t word = 0;
    for (uint64_t index = bytes->length; index > offset; index--) word = word << 8 | (uint8_t)bytes->data[index - 1];
    return htole64(word);
}

static ALWAYS_INLINE Bits bits_at(const String *bytes, uint64_t position) {
    uint64_t offset = position / 8;
    uint64_t word;
    if (UNLIKELY(offset + sizeof word > bytes->length))
        word = load_last_bytes(bytes, offset);
    else
        memcpy(&word, bytes->data + offset, sizeof word);
    return (Bits){bytes, le64toh(word) >> position % 8, WINDOW_BITS, position + WINDOW_BITS};
}

static inline uint64_t position_of(const Bits *bits) {
    return bits->window_end - bits->available;
}

// The bits above the first `width` are left for the caller to clear.
static ALWAYS_INLINE uint64_t read_chunk(Bits *bits, unsigned width) {
    if (!bits->is_fixed && UNLIKELY(bits->available < width)) *bits = bits_at(bits->bytes, position_of(bits));
    uint64_t chunk = bits->window;
    bits->window >>= width;
    bits->available -= width;
    return chunk;
}

static ALWAYS_INLINE uint64_t read_fixed(Bits *bits, unsigned width) {
    return read_chunk(bits, width) & ((UINT64_C(1) << width) - 1);
}

// Each chunk of a variable number ends with a bit that says that another follows.
static ALWAYS_INLINE uint64_t read_scalar(Bits *bits, const FieldFormat *format) {
    uint64_t chunk = read_chunk(bits, format->width);
    uint64_t value = (chunk & format->mask) | format->literal;
    for (unsigned shift = 0; chunk & format->more;) {
        shift += format->width - 1;
        if (!bits->is_fixed && UNLIKELY(shift >= 64)) fail_malformed("a number has more than 64 bits");
        chunk = read_chunk(bits, format->width);
        value |= (chunk & format->mask) << shift;
    }
    return value;
}

static inline FieldFormat variable_format(unsigned width) {
    uint32_t more = UINT32_C(1) << (width - 1);
    return (FieldFormat){0, more - 1, more, width, ENCODING_VARIABLE};
}

static ALWAYS_INLINE uint64_t read_variable(Bits *bits, unsigned width) {
    FieldFormat format = variable_format(width);
    return read_scalar(bits, &format);
}

static ALWAYS_INLINE uint32_t read_length(Bits *bits, uint64_t end, unsigned width) {
    uint64_t length = read_variable(bits, width);
    if (length >> 31 || position_of(bits) + length > end) fail_malformed("a record is longer than its block");
    return (uint32_t)length;
}

void read_packed_numbers(String bytes, uint64_t *numbers, uint64_t count) {
    Bits bits = {&bytes};
    for (uint64_t index = 0; index < count; index++) numbers[index] = read_variable(&bits, 6);
}

static FieldFormat read_format(Bits *bits) {
    if (read_fixed(bits, 1)) return (FieldFormat){read_variable(bits, 8)};
    Encoding encoding = (Encoding)read_fixed(bits, 3);
    if (encoding == ENCODING_LITERAL || encoding > ENCODING_BLOB) fail_malformed("an unknown encoding");
    uint64_t width = encoding <= ENCODING_VARIABLE ? read_variable(bits, 5) : 6;
    if (width > 32 || (encoding == ENCODING_VARIABLE && width == 1)) fail_malformed("a field has an impossible width");
    if (encoding == ENCODING_VARIABLE && width) return variable_format((unsigned)width);
    return (FieldFormat){0, (uint32_t)low_mask((unsigned)width), 0, (uint32_t)width, encoding};
}

static bool is_scalar(FieldFormat format) {
    return format.encoding != ENCODING_ARRAY && format.encoding != ENCODING_BLOB;
}

static const Abbreviation *read_abbreviation(Cursor *cursor) {
    Bits bits = bits_at(&cursor->bytes, cursor->position);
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
    abbreviation->is_plain = formats->encoding == ENCODING_LITERAL && scalars == count && count <= MOST_PLAIN_FIELDS &&
                             !abbreviation->has_characters;
    cursor->position = position_of(&bits);
    return abbreviation;
}

static void decode_characters(const Abbreviation *abbreviation, uint64_t *fields, uint32_t count) {
    static const char CHARACTERS[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._";
    uint32_t scalars = abbreviation->scalar_count;
    for (uint32_t index = 0; index < count; index++)
        if (abbreviation->formats[index + 1 < scalars ? index + 1 : scalars + 1].encoding == ENCODING_CHARACTER)
            fields[index] = (uint64_t)CHARACTERS[fields[index]];
}

// Keeps the first `kept` fields.
static inline uint64_t *reserve_fields(Cursor *cursor, uint32_t kept, uint32_t count) {
    if (UNLIKELY(count > cursor->field_capacity))
        cursor->fields =
            vector_grow(cursor->arena, cursor->fields, kept, &cursor->field_capacity, count, sizeof *cursor->fields);
    return cursor->fields;
}

static void read_blob(Cursor *cursor, Record *record) {
    Bits bits = bits_at(&cursor->bytes, cursor->position);
    uint64_t length = read_length(&bits, cursor->end, 6);
    uint64_t start = align_up(position_of(&bits), 32);
    cursor->position = align_up(start + length * 8, 32);
    if (cursor->position > cursor->end) fail_malformed("a blob is longer than its block");
    record->blob = (String){cursor->bytes.data + start / 8, length};
}

static NEVER_INLINE bool read_abbreviated(Cursor *cursor, const Abbreviation *abbreviation, Record *record) {
    Bits bits = bits_at(&cursor->bytes, cursor->position + cursor->width);
    uint32_t code = (uint32_t)read_scalar(&bits, abbreviation->formats);
    uint32_t count = abbreviation->scalar_count - 1;
    uint64_t *fields = reserve_fields(cursor, 0, count);
    for (uint32_t index = 0; index < count; index++)
        fields[index] = read_scalar(&bits, &abbreviation->formats[index + 1]);
    if (abbreviation->tail == ENCODING_ARRAY) {
        const FieldFormat *element = &abbreviation->formats[count + 2];
        uint32_t total = count + read_length(&bits, cursor->end, 6);
        for (fields = reserve_fields(cursor, count, total); count < total; count++)
            fields[count] = read_scalar(&bits, element);
    }
    cursor->position = position_of(&bits);
    *record = (Record){code, count, .fields = fields};
    if (abbreviation->tail == ENCODING_BLOB) read_blob(cursor, record);
    if (abbreviation->has_characters) decode_characters(abbreviation, fields, count);
    return true;
}

// Most such records lie within the window. Past its end are zeros, which end every number.
static ALWAYS_INLINE bool read_plain(Cursor *cursor, Bits bits, const Abbreviation *abbreviation, Record *record) {
    const FieldFormat *format = abbreviation->formats;
    uint64_t *field = cursor->fields;
    *record = (Record){(uint32_t)format->literal, abbreviation->scalar_count - 1, .fields = field};
    for (const FieldFormat *end = format + abbreviation->scalar_count; ++format != end;)
        *field++ = read_scalar(&bits, format);
    if (UNLIKELY(bits.available > WINDOW_BITS)) return read_abbreviated(cursor, abbreviation, record);
    cursor->position = position_of(&bits);
    return true;
}

static NEVER_INLINE bool read_unabbreviated(Cursor *cursor, Record *record) {
    Bits bits = bits_at(&cursor->bytes, cursor->position + cursor->width);
    uint32_t code = (uint32_t)read_variable(&bits, 6);
    uint32_t count = read_length(&bits, cursor->end, 6);
    uint64_t *field = reserve_fields(cursor, 0, count);
    *record = (Record){code, count, .fields = field};
    for (const uint64_t *end = field + count; field != end;) *field++ = read_variable(&bits, 6);
    cursor->position = position_of(&bits);
    return true;
}

// Reads the width and the length that start a block, and enters it.
static void read_block_header(Cursor *cursor, uint64_t block) {
    Bits bits = bits_at(&cursor->bytes, block);
    uint64_t width = read_variable(&bits, 4);
    if (width < 2 || width > 32) fail_malformed("a block has an impossible width");
    cursor->width = (unsigned)width;
    bits = bits_at(&cursor->bytes, align_up(position_of(&bits), 32));
    uint64_t length = read_fixed(&bits, 32) * 32;
    cursor->position = position_of(&bits);
    cursor->end = cursor->position + length;
    if (cursor->end > cursor->bytes.length * 8) fail_cut_short();
}

static void pass_block(Cursor *cursor, Record *record) {
    Bits bits = bits_at(&cursor->bytes, cursor->position);
    uint32_t kind = (uint32_t)read_variable(&bits, 8);
    *record = (Record){kind, .block = position_of(&bits)};
    Cursor inner = {cursor->bytes};
    read_block_header(&inner, record->block);
    cursor->position = inner.end;
}

Cursor top_level_cursor(const Bitstream *stream, Arena *arena) {
    return (Cursor){stream->bytes,
                    arena,
                    &current_activity()->position.column,
                    32,
                    stream->bytes.length * 8,
                    2,
                    MOST_PLAIN_FIELDS,
                    NEW_UNINITIALIZED(arena, uint64_t, MOST_PLAIN_FIELDS)};
}

Cursor enter_block(const Bitstream *stream, Arena *arena, BlockKind kind, uint64_t block) {
    Cursor cursor = top_level_cursor(stream, arena);
    read_block_header(&cursor, block);
    cursor.abbreviations = stream->shared[kind];
    cursor.abbreviations.capacity = cursor.abbreviations.count; // so that adding one makes a copy
    return cursor;
}

// Returns the number that starts the entry.
static ALWAYS_INLINE uint64_t begin_entry(const Cursor *cursor, Bits *bits) {
    *cursor->reported_offset = (uint32_t)(cursor->position / 8);
    if (UNLIKELY(cursor->position >= cursor->end)) fail_malformed("a block runs past its length");
    *bits = bits_at(&cursor->bytes, cursor->position);
    bits->is_fixed = true;
    return read_fixed(bits, cursor->width);
}

// Goes on from an entry that is no record. A definition of an abbreviation gives way to the entry after it.
static NEVER_INLINE bool read_structure(Cursor *cursor, uint64_t number, Record *record) {
    for (Bits bits; number == DEFINE_ABBREVIATION; number = begin_entry(cursor, &bits)) {
        cursor->position += cursor->width;
        vector_push(cursor->arena, &cursor->abbreviations, read_abbreviation(cursor));
    }
    if (number >= UNABBREVIATED_RECORD) return next_entry(cursor, record);
    cursor->position += cursor->width;
    if (number == ENTER_BLOCK) pass_block(cursor, record);
    return number != END_BLOCK;
}

bool next_entry(Cursor *cursor, Record *record) {
    Bits bits;
    uint64_t number = begin_entry(cursor, &bits);
    if (number - FIRST_ABBREVIATION < cursor->abbreviations.count) {
        const Abbreviation *abbreviation = cursor->abbreviations.items[number - FIRST_ABBREVIATION];
        return abbreviation->is_plain ? read_plain(cursor, bits, abbreviation, record)
                                      : read_abbreviated(cursor, abbreviation, record);
    }
    if (UNLIKELY(number >= FIRST_ABBREVIATION)) fail_malformed("an abbreviation is not defined");
    return number == UNABBREVIATED_RECORD ? read_unabbreviated(cursor, record) : read_structure(cursor, number, record);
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
    const uint64_t *fields = record->fields + record->next;
    for (uint64_t index = 0; index < length; index++) characters[index] = (char)fields[index];
    record->next += (uint32_t)length;
    characters[length] = '\0';
    return (String){characters, length};
}

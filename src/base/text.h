// Borrowed strings, and buffers that collect text or bytes.
#pragma once

#include "base/vector.h"

// Any bytes, with no terminator.
typedef struct {
    const char *data;
    size_t length;
} String;

#define STRING(literal) ((String){"" literal, sizeof(literal) - 1})

// For printf's "%.*s".
#define STRING_ARGUMENTS(string) (int)(string).length, (string).data

static inline String string_from(const char *terminated) {
    return (String){terminated, strlen(terminated)};
}

static inline bool string_starts_with(String string, String prefix) {
    return string.length >= prefix.length && (!prefix.length || memcmp(string.data, prefix.data, prefix.length) == 0);
}

static inline bool string_equals(String a, String b) {
    return a.length == b.length && string_starts_with(a, b);
}

static inline bool string_is(String string, const char *terminated) {
    return string_equals(string, string_from(terminated));
}

static inline String string_drop(String string, size_t count) {
    count = MIN(count, string.length);
    return (String){string.data + count, string.length - count};
}

// Whether assembly and linker scripts take it as part of a symbol's name, without quotes.
static inline bool is_symbol_character(char character) {
    return (character >= 'a' && character <= 'z') || (character >= 'A' && character <= 'Z') ||
           (character >= '0' && character <= '9') || character == '_' || character == '.' || character == '$';
}

bool string_ends_with(String string, String suffix);
bool string_contains(String string, String part);

// Orders by bytes, as strcmp does.
int string_compare(String a, String b);

// Removes the text up to the first `separator`, and the separator, from `rest`. Returns that text.
String string_split(String *rest, char separator);

uint64_t string_hash(String string);

// These two put a zero byte after the result, so that `data` is also a C string.
String string_copy(Arena *arena, String string);
String string_format(Arena *arena, const char *format, ...) PRINTF_LIKE(2, 3);

// Start one as `(Buffer){.arena = arena}`.
typedef struct {
    char *items;
    uint32_t count, capacity;
    Arena *arena;
} Buffer;

// Adds `size` uninitialized bytes and returns them.
static inline char *buffer_extend(Buffer *buffer, size_t size) {
    vector_reserve(buffer->arena, buffer, buffer->count + size + 1);
    buffer->count += (uint32_t)size;
    return buffer->items + buffer->count - size;
}

static inline void buffer_append(Buffer *buffer, const void *bytes, size_t size) {
    if (size) memcpy(buffer_extend(buffer, size), bytes, size);
}

static inline void buffer_append_byte(Buffer *buffer, char byte) {
    *buffer_extend(buffer, 1) = byte;
}

static inline void buffer_append_string(Buffer *buffer, String string) {
    buffer_append(buffer, string.data, string.length);
}

static inline void buffer_append_text(Buffer *buffer, const char *terminated) {
    buffer_append(buffer, terminated, strlen(terminated));
}

static inline String buffer_string(const Buffer *buffer) {
    return (String){buffer->items ? buffer->items : "", buffer->count};
}

// Decimal text, several times as fast as buffer_format.
void buffer_append_unsigned(Buffer *buffer, uint64_t number);
void buffer_append_signed(Buffer *buffer, int64_t number);

// The low `size` bytes of `number`, lowest first.
void buffer_append_little_endian(Buffer *buffer, uint64_t number, unsigned size);

void buffer_format(Buffer *buffer, const char *format, ...) PRINTF_LIKE(2, 3);

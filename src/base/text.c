// Strings and buffers.
#include "base/text.h"

#include <stdarg.h>
#include <stdio.h>

#include "base/bits.h"

bool string_ends_with(String string, String suffix) {
    return string.length >= suffix.length && string_equals(string_drop(string, string.length - suffix.length), suffix);
}

bool string_contains(String string, String part) {
    return string.length && memmem(string.data, string.length, part.data, part.length);
}

int string_compare(String a, String b) {
    size_t common = MIN(a.length, b.length);
    int order = common ? memcmp(a.data, b.data, common) : 0;
    return order ? order : THREE_WAY(a.length, b.length);
}

String string_split(String *rest, char separator) {
    if (!rest->length) return *rest;
    const char *found = memchr(rest->data, separator, rest->length);
    String first = {rest->data, found ? (size_t)(found - rest->data) : rest->length};
    *rest = string_drop(*rest, first.length + (found != NULL));
    return first;
}

uint64_t string_hash(String string) {
    uint64_t hash = string.length;
    uint64_t word = 0;
    for (; string.length >= sizeof word; string = string_drop(string, sizeof word)) {
        memcpy(&word, string.data, sizeof word);
        hash = hash_mix(hash, word);
    }
    word = 0;
    for (size_t index = 0; index < string.length; index++) word = word << 8 | (uint8_t)string.data[index];
    return hash_mix(hash, word);
}

String string_copy(Arena *arena, String string) {
    char *copy = arena_grow(arena, string.data, string.length, string.length + 1);
    copy[string.length] = '\0';
    return (String){copy, string.length};
}

static void buffer_format_list(Buffer *buffer, const char *format, va_list arguments) {
    enum { USUAL_LENGTH = 64 };
    vector_reserve(buffer->arena, buffer, (size_t)buffer->count + USUAL_LENGTH);
    va_list retry;
    va_copy(retry, arguments);
    size_t room = buffer->capacity - buffer->count;
    size_t length = (size_t)vsnprintf(buffer->items + buffer->count, room, format, arguments);
    char *start = buffer_extend(buffer, length);
    if (length >= room) vsnprintf(start, length + 1, format, retry);
    va_end(retry);
}

void buffer_format(Buffer *buffer, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    buffer_format_list(buffer, format, arguments);
    va_end(arguments);
}

String string_format(Arena *arena, const char *format, ...) {
    Buffer buffer = {.arena = arena};
    va_list arguments;
    va_start(arguments, format);
    buffer_format_list(&buffer, format, arguments);
    va_end(arguments);
    return buffer_string(&buffer);
}

void buffer_append_unsigned(Buffer *buffer, uint64_t number) {
    char digits[20];
    size_t start = sizeof digits;
    do {
        digits[--start] = (char)('0' + number % 10);
        number /= 10;
    } while (number);
    buffer_append(buffer, digits + start, sizeof digits - start);
}

void buffer_append_signed(Buffer *buffer, int64_t number) {
    if (number < 0) buffer_append_byte(buffer, '-');
    buffer_append_unsigned(buffer, magnitude_of(number));
}

void buffer_append_little_endian(Buffer *buffer, uint64_t number, unsigned size) {
    char *bytes = buffer_extend(buffer, size);
    for (unsigned index = 0; index < size; index++, number >>= 8) bytes[index] = (char)number;
}

// Terminated strings, and numbers of seven bits to a byte, as DWARF, unwind tables and build attributes hold them.
#pragma once

#include "base/text.h"

static inline void buffer_append_terminated(Buffer *buffer, String text) {
    buffer_append_string(buffer, text);
    buffer_append_byte(buffer, '\0');
}

static inline void buffer_append_uleb128(Buffer *buffer, uint64_t number) {
    for (; number >= 0x80; number >>= 7) buffer_append_byte(buffer, (char)(number | 0x80));
    buffer_append_byte(buffer, (char)number);
}

static inline void buffer_append_sleb128(Buffer *buffer, int64_t number) {
    for (; number < -0x40 || number >= 0x40; number >>= 7) buffer_append_byte(buffer, (char)(number | 0x80));
    buffer_append_byte(buffer, (char)(number & 0x7f));
}

// Reads a number from the front of `rest`, as far as there are bytes.
static inline uint64_t take_uleb128(String *rest) {
    uint64_t number = 0;
    for (unsigned shift = 0; rest->length; shift += 7) {
        uint8_t byte = (uint8_t)rest->data[0];
        *rest = string_drop(*rest, 1);
        if (shift < 64) number |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80) break;
    }
    return number;
}

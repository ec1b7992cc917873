// Numbers of variable length, seven bits to a byte, as DWARF, unwind tables and build attributes hold them.
#pragma once

#include "base/text.h"

static inline void buffer_append_uleb128(Buffer *buffer, uint64_t number) {
    for (; number >= 0x80; number >>= 7) buffer_append_byte(buffer, (char)(number | 0x80));
    buffer_append_byte(buffer, (char)number);
}

static inline void buffer_append_sleb128(Buffer *buffer, int64_t number) {
    for (; number < -0x40 || number >= 0x40; number >>= 7) buffer_append_byte(buffer, (char)(number | 0x80));
    buffer_append_byte(buffer, (char)(number & 0x7f));
}

// A module's data layout: byte order, pointer sizes and alignments.
#pragma once

#include "base/text.h"

typedef struct {
    char kind;     // as in the layout string: 'i', 'f', 'v', 'p' or 'a'
    uint32_t key;  // the width, or for 'p' the address space
    uint32_t bits; // for 'p'
    uint32_t index_bits;
    uint32_t alignment; // in bytes, as are the others
    uint32_t preferred_alignment;
} LayoutRule;

typedef struct {
    String text;
    bool is_big_endian;
    uint32_t pointer_bits; // in address space 0
    uint32_t stack_alignment;
    uint32_t widest_native_integer; // 0 if the layout names none
    VECTOR(LayoutRule) rules;
} DataLayout;

// Starts from LLVM's defaults, so the empty string is valid. Fails on a malformed string.
DataLayout parse_data_layout(Arena *arena, String text);

// The rule that governs a type, or null for a float or vector that is aligned to its own size.
const LayoutRule *layout_rule(const DataLayout *layout, char kind, uint32_t key);

// Where each bit of a tree of shifts, masks and ors comes from.
#pragma once

#include "opt/combine/builder.h"

enum { MOST_BIT_SOURCES = 8 };

// A bit of a source, both counted from 0.
typedef struct {
    uint8_t source;
    uint8_t bit;
} BitOrigin;

typedef struct {
    BitOrigin bits[64]; // only those that are present have meaning
    uint64_t present;   // the bits that are not zeros
    Value sources[MOST_BIT_SOURCES];
    unsigned source_count;
    unsigned dying, shared; // the tree's instructions that would die with the root, and those that would not
} BitMap;

// Makes one load of the bytes that a map takes from neighbouring loads. None if it is no such map.
Value merge_loads(Builder *builder, const BitMap *map, Type type);

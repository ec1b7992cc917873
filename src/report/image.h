// A linked image, divided into the functions and data that take up its flash and RAM.
#pragma once

#include "obj/elf_reader.h"

typedef struct {
    int64_t flash, ram;
} Footprint;

static inline void add_footprint(Footprint *sum, Footprint more) {
    sum->flash += more.flash;
    sum->ram += more.ram;
}

// The pieces of an image cover its allocated sections exactly once.
typedef struct {
    String name, file, section; // valid UTF-8, without control characters
    uint32_t address;
    Footprint footprint;
} Piece;

typedef enum { BYTES_ARM, BYTES_THUMB, BYTES_DATA } BytesKind;

// From its address to the next region's, as the mapping symbols say.
typedef struct {
    uint32_t address;
    BytesKind kind;
    const ElfInputSection *section;
} Region;

typedef struct {
    uint32_t address, size;
    String name, file;
    bool is_thumb;
} Routine;

typedef struct {
    Arena *arena;
    String name;
    ElfFile elf;
    VECTOR(Piece) pieces;
    VECTOR(Region) regions;   // of the executable sections, by address
    VECTOR(Routine) routines; // by address, one for each; they may overlap
} Image;

// The sections of a relocatable object are put one after another.
Image read_image(Arena *arena, const char *name, String bytes);

// Null outside the executable sections.
const Region *region_at(const Image *image, uint32_t address);

// The routine that starts exactly at `address`, or null.
const Routine *routine_at(const Image *image, uint32_t address);

// The bytes from `address` to the end of its section.
String bytes_at(const Image *image, uint32_t address);

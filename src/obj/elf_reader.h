// Reads a 32-bit little-endian ELF file. Every offset and index is checked, so the result can be used as it stands.
#pragma once

#include "base/text.h"
#include "obj/elf.h"

typedef struct {
    uint32_t offset; // in its section
    uint32_t type;
    uint32_t symbol;
} ElfInputRelocation;

typedef struct {
    String name;
    String contents; // empty for ELF_SECTION_NOBITS
    uint32_t type, flags, address, size, link, info;
    uint32_t load_address;                  // where the image stores it, if start-up code copies it to `address`
    VECTOR(ElfInputRelocation) relocations; // only in a relocatable file
} ElfInputSection;

typedef struct {
    String name;
    uint32_t value, size;
    uint32_t section; // 0 if it is undefined, absolute or common
    uint8_t type, binding;
} ElfInputSymbol;

typedef VECTOR(ElfInputSymbol) ElfInputSymbols;

typedef struct {
    uint16_t type, machine;
    uint32_t entry;
    VECTOR(ElfInputSection) sections;
    ElfInputSymbols symbols; // the dynamic ones if the file is stripped
    ElfInputSymbols dynamic_symbols;
} ElfFile;

static inline bool is_elf(String bytes) {
    return string_starts_with(bytes, STRING("\177ELF"));
}

// Whether the header is that of a relocatable file for 32-bit ARM.
bool is_arm_object(String bytes);

// The result borrows from `bytes`. `name` is for diagnostics.
ElfFile elf_read(Arena *arena, const char *name, String bytes);

// The `size` bytes at `offset`, lowest first. They must lie inside `bytes`.
static inline uint32_t read_little_endian(String bytes, size_t offset, unsigned size) {
    uint32_t number = 0;
    while (size--) number = number << 8 | (uint8_t)bytes.data[offset + size];
    return number;
}

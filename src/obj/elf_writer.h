// Writes a little-endian ELF32 relocatable file from finished sections.
#pragma once

#include "base/sparse.h"
#include "obj/elf.h"

typedef struct {
    String name;
    uint32_t type, flags;
    uint32_t link, info;
    uint32_t alignment, entry_size;
    uint32_t address; // 0 in a relocatable file
    SparseBuffer contents;
} ElfSection;

typedef struct {
    String name;
    uint32_t value, size;
    uint8_t binding, type, visibility;
    uint16_t special_index; // ELF_INDEX_ABSOLUTE or ELF_INDEX_COMMON; otherwise 0, and `section` holds
    uint32_t section;
} ElfSymbol;

// Start one with elf_writer_create. It holds the null section and symbol, and the tables for symbols and names.
typedef struct {
    Arena *arena;
    VECTOR(ElfSection) sections;
    Buffer symbols, names;
    IndexVector symbol_sections;
    uint32_t local_count;
    bool has_gnu_extensions; // which GNU ld honours only if the header announces them
} ElfWriter;

// The index of the symbol table, for the sections that link to it.
enum { ELF_SYMBOL_TABLE_INDEX = 2 };

ElfWriter elf_writer_create(Arena *arena);

// Each returns the index. All local symbols must come first.
uint32_t elf_add_section(ElfWriter *writer, ElfSection section);
uint32_t elf_add_symbol(ElfWriter *writer, const ElfSymbol *symbol);

void elf_append_relocation(Buffer *table, uint32_t offset, uint32_t symbol, uint8_t type);

// `output` is empty.
void elf_writer_finish(ElfWriter *writer, uint16_t machine, uint32_t flags, SparseBuffer *output);

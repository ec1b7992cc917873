// Lays an ELF file out as header, contents, section headers. Sections and symbols share one table of names.
#include "obj/elf_writer.h"

#include "base/bits.h"
#include "base/failure.h"

enum { NAME_TABLE_INDEX = 1, MAX_FILE_ALIGNMENT = 16, SYSTEM_GNU = 3 };

static uint32_t add_name(ElfWriter *writer, String name) {
    if (!name.length) return 0;
    uint32_t offset = writer->names.count;
    buffer_append_string(&writer->names, name);
    buffer_append_byte(&writer->names, '\0');
    return offset;
}

static void append_words(Buffer *out, const uint32_t *words, size_t count) {
    unsigned char *bytes = (unsigned char *)buffer_extend(out, 4 * count);
    for (size_t index = 0; index < count; index++, bytes += 4) {
        uint32_t word = words[index];
        memcpy(bytes,
               (unsigned char[]){(uint8_t)word, (uint8_t)(word >> 8), (uint8_t)(word >> 16), (uint8_t)(word >> 24)}, 4);
    }
}

#define APPEND_WORDS(out, ...) append_words(out, (uint32_t[]){__VA_ARGS__}, COUNT_OF(((uint32_t[]){__VA_ARGS__})))

ElfWriter elf_writer_create(Arena *arena) {
    ElfWriter writer = {arena, .symbols.arena = arena, .names.arena = arena};
    buffer_append_byte(&writer.names, '\0');
    elf_add_section(&writer, (ElfSection){.contents.bytes.arena = arena});
    elf_add_section(&writer, (ElfSection){STRING(".strtab"), ELF_SECTION_STRTAB, .alignment = 1});
    elf_add_section(&writer, (ElfSection){STRING(".symtab"), ELF_SECTION_SYMTAB, .link = NAME_TABLE_INDEX,
                                          .alignment = 4, .entry_size = ELF_SYMBOL_SIZE});
    elf_add_symbol(&writer, &(ElfSymbol){0});
    return writer;
}

uint32_t elf_add_section(ElfWriter *writer, ElfSection section) {
    writer->has_gnu_extensions |= (section.flags & ELF_FLAG_RETAIN) != 0;
    vector_push(writer->arena, &writer->sections, section);
    return writer->sections.count - 1;
}

uint32_t elf_add_symbol(ElfWriter *writer, const ElfSymbol *symbol) {
    bool is_extended = symbol->section >= ELF_INDEX_RESERVED;
    uint32_t section = symbol->special_index ? symbol->special_index
                       : is_extended         ? ELF_INDEX_EXTENDED
                                             : symbol->section;
    uint32_t name = add_name(writer, symbol->name);
    APPEND_WORDS(&writer->symbols, name, symbol->value, symbol->size,
                 section << 16 | (uint32_t)symbol->visibility << 8 | (uint32_t)symbol->binding << 4 | symbol->type);
    vector_push(writer->arena, &writer->symbol_sections, is_extended ? symbol->section : 0);
    writer->has_gnu_extensions |= symbol->type == ELF_SYMBOL_IFUNC || symbol->binding == ELF_BINDING_UNIQUE;
    writer->local_count += symbol->binding == ELF_BINDING_LOCAL;
    return writer->symbol_sections.count - 1;
}

void elf_append_relocation(Buffer *table, uint32_t offset, uint32_t symbol, uint8_t type) {
    APPEND_WORDS(table, offset, symbol << 8 | type);
}

// Past 65,279 sections, their count and the symbols' section indices no longer fit their usual fields.
static void add_extended_indices(ElfWriter *writer) {
    Buffer table = {.arena = writer->arena};
    append_words(&table, writer->symbol_sections.items, writer->symbol_sections.count);
    elf_add_section(writer,
                    (ElfSection){STRING(".symtab_shndx"), ELF_SECTION_SYMTAB_SHNDX, .link = ELF_SYMBOL_TABLE_INDEX,
                                 .alignment = 4, .entry_size = 4, .contents = {table}});
    sparse_append_gap(&writer->sections.items[0].contents, writer->sections.count);
}

static uint64_t place_section(const ElfSection *section, uint64_t end) {
    return align_up(end, MIN(MAX(section->alignment, 1), MAX_FILE_ALIGNMENT));
}

static void pad_to(SparseBuffer *output, uint64_t offset) {
    sparse_append_zeros(output, (uint32_t)offset - sparse_size(output));
}

void elf_writer_finish(ElfWriter *writer, uint16_t machine, uint32_t flags, SparseBuffer *output) {
    bool is_extended = writer->sections.count >= ELF_INDEX_RESERVED;
    if (is_extended) add_extended_indices(writer);
    ElfSection *sections = writer->sections.items;
    uint32_t count = writer->sections.count;
    uint32_t *names = NEW_UNINITIALIZED(writer->arena, uint32_t, count);
    for (uint32_t index = 0; index < count; index++) names[index] = add_name(writer, sections[index].name);
    sections[NAME_TABLE_INDEX].contents.bytes = writer->names;
    sections[ELF_SYMBOL_TABLE_INDEX].contents.bytes = writer->symbols;
    sections[ELF_SYMBOL_TABLE_INDEX].info = writer->local_count;

    uint32_t *offsets = NEW_ARRAY(writer->arena, uint32_t, count);
    uint64_t end = ELF_HEADER_SIZE, omitted = 0;
    for (uint32_t index = 1; index < count; index++) {
        end = place_section(&sections[index], end);
        offsets[index] = (uint32_t)end;
        if (sections[index].type == ELF_SECTION_NOBITS) continue;
        end += sparse_size(&sections[index].contents);
        omitted += sections[index].contents.omitted;
    }
    uint64_t headers = align_up(end, 4);
    uint64_t size = headers + (uint64_t)count * ELF_SECTION_HEADER_SIZE;
    if (size > INT32_MAX) fail_input("the object is larger than 2 GiB");

    Buffer *out = &output->bytes;
    vector_reserve(out->arena, out, size - omitted + 1);
    buffer_append(out, (char[16]){'\177', 'E', 'L', 'F', 1, 1, 1, writer->has_gnu_extensions ? SYSTEM_GNU : 0}, 16);
    APPEND_WORDS(out, (uint32_t)machine << 16 | ELF_FILE_RELOCATABLE, 1, 0, 0, (uint32_t)headers, flags,
                 ELF_HEADER_SIZE, ELF_SECTION_HEADER_SIZE << 16, NAME_TABLE_INDEX << 16 | (is_extended ? 0 : count));
    for (uint32_t index = 1; index < count; index++) {
        pad_to(output, offsets[index]);
        if (sections[index].type != ELF_SECTION_NOBITS) sparse_append(output, &sections[index].contents);
    }
    pad_to(output, headers);
    for (uint32_t index = 0; index < count; index++) {
        const ElfSection *section = &sections[index];
        APPEND_WORDS(out, names[index], section->type, section->flags, section->address, offsets[index],
                     sparse_size(&section->contents), section->link, section->info, section->alignment,
                     section->entry_size);
    }
}

// Parses an ELF file's headers, symbols and relocations, in time linear in their number.
#include "obj/elf_reader.h"

#include "base/failure.h"
#include "base/formats.h"

enum { SEGMENT_HEADER_SIZE = 32, SEGMENT_LOAD = 1, MAXIMUM_SEGMENTS = 1024, RELOCATION_WITH_ADDEND_SIZE = 12 };

typedef struct {
    Arena *arena;
    Position position;
    String bytes;
    ElfFile file;
} Reader;

static _Noreturn void fail_damaged(const Reader *reader, const char *part) {
    fail_at(reader->position, "the ELF file is damaged or cut short: %s is out of range", part);
}

static String slice(const Reader *reader, uint64_t offset, uint64_t size, const char *part) {
    if (offset + size > reader->bytes.length) fail_damaged(reader, part);
    return (String){reader->bytes.data + offset, size};
}

static uint32_t word_at(String bytes, size_t offset) {
    return read_little_endian(bytes, offset, 4);
}

static uint16_t half_at(String bytes, size_t offset) {
    return (uint16_t)read_little_endian(bytes, offset, 2);
}

static ElfInputSection *section_at(const Reader *reader, uint32_t index) {
    if (index >= reader->file.sections.count) fail_damaged(reader, "a section index");
    return &reader->file.sections.items[index];
}

static const ElfInputSection *find_section(const Reader *reader, uint32_t type) {
    FOR_EACH(section, &reader->file.sections) {
        if (section->type == type) return section;
    }
    return NULL;
}

static String name_at(const Reader *reader, uint32_t table, uint32_t offset) {
    if (!offset) return STRING("");
    String strings = section_at(reader, table)->contents;
    if (offset >= strings.length) fail_damaged(reader, "a name");
    return (String){strings.data + offset, strnlen(strings.data + offset, strings.length - offset)};
}

static void check_identity(const Reader *reader) {
    String bytes = reader->bytes;
    if (!is_elf(bytes)) {
        const char *format = describe_format(bytes);
        if (format) fail_at(reader->position, "this is %s, not an ELF file", format);
        fail_at(reader->position, "this is not an ELF file");
    }
    slice(reader, 0, ELF_HEADER_SIZE, "the header");
    if (bytes.data[4] != 1) fail_at(reader->position, "this is a 64-bit ELF file; only 32-bit ARM is supported");
    if (bytes.data[5] != 1) fail_at(reader->position, "big-endian ELF files are not supported");
}

static uint32_t find_load_address(String segments, const ElfInputSection *section, uint32_t offset) {
    for (; segments.length; segments = string_drop(segments, SEGMENT_HEADER_SIZE)) {
        uint32_t distance = offset - word_at(segments, 4);
        if (word_at(segments, 0) == SEGMENT_LOAD && distance < word_at(segments, 16))
            return word_at(segments, 12) + distance;
    }
    return section->address;
}

static void read_sections(Reader *reader) {
    String header = reader->bytes;
    uint32_t table = word_at(header, 32), count = half_at(header, 48), names = half_at(header, 50);
    if (!table) return;
    // Numbers too large for the file's header are in the first section's.
    String first = slice(reader, table, ELF_SECTION_HEADER_SIZE, "the section table");
    if (!count) count = word_at(first, 20);
    if (names == ELF_INDEX_EXTENDED) names = word_at(first, 24);
    String entries = slice(reader, table, (uint64_t)count * ELF_SECTION_HEADER_SIZE, "the section table");
    if (half_at(header, 44) > MAXIMUM_SEGMENTS) fail_damaged(reader, "the number of segments");
    String segments =
        slice(reader, word_at(header, 28), half_at(header, 44) * SEGMENT_HEADER_SIZE, "the segment table");

    vector_resize(reader->arena, &reader->file.sections, count);
    for (uint32_t i = 1; i < count; i++) {
        String entry = string_drop(entries, (size_t)i * ELF_SECTION_HEADER_SIZE);
        ElfInputSection *section = section_at(reader, i);
        *section = (ElfInputSection){.type = word_at(entry, 4),
                                     .flags = word_at(entry, 8),
                                     .address = word_at(entry, 12),
                                     .size = word_at(entry, 20),
                                     .link = word_at(entry, 24),
                                     .info = word_at(entry, 28)};
        section->load_address = section->address;
        if (section->type == ELF_SECTION_NOBITS) continue;
        section->contents = slice(reader, word_at(entry, 16), section->size, "a section");
        section->load_address = find_load_address(segments, section, word_at(entry, 16));
    }
    for (uint32_t i = 1; i < count; i++)
        section_at(reader, i)->name = name_at(reader, names, word_at(entries, (size_t)i * ELF_SECTION_HEADER_SIZE));
}

static ElfInputSymbols read_symbols(const Reader *reader, uint32_t table_type) {
    const ElfInputSection *table = find_section(reader, table_type);
    const ElfInputSection *indices = find_section(reader, ELF_SECTION_SYMTAB_SHNDX);
    ElfInputSymbols symbols = {0};
    for (size_t i = 0; table && i < table->size / ELF_SYMBOL_SIZE; i++) {
        String entry = string_drop(table->contents, i * ELF_SYMBOL_SIZE);
        uint32_t section = half_at(entry, 14);
        if (section == ELF_INDEX_EXTENDED && indices && i < indices->size / 4)
            section = word_at(indices->contents, i * 4);
        else if (section >= ELF_INDEX_RESERVED)
            section = 0;
        section_at(reader, section);
        uint8_t kind = (uint8_t)entry.data[12];
        vector_push(reader->arena, &symbols,
                    (ElfInputSymbol){name_at(reader, table->link, word_at(entry, 0)), word_at(entry, 4),
                                     word_at(entry, 8), section, kind & 15, kind >> 4});
    }
    return symbols;
}

static void read_relocations(Reader *reader) {
    uint64_t total_size = 0;
    FOR_EACH(table, &reader->file.sections) {
        if (table->type != ELF_SECTION_REL && table->type != ELF_SECTION_RELA) continue;
        if ((total_size += table->size) > reader->bytes.length) fail_damaged(reader, "a relocation table");
        size_t size = table->type == ELF_SECTION_REL ? ELF_RELOCATION_SIZE : RELOCATION_WITH_ADDEND_SIZE;
        ElfInputSection *section = section_at(reader, table->info);
        for (String rest = table->contents; rest.length >= size; rest = string_drop(rest, size)) {
            ElfInputRelocation relocation = {word_at(rest, 0), word_at(rest, 4) & 0xff, word_at(rest, 4) >> 8};
            if (relocation.symbol >= reader->file.symbols.count) fail_damaged(reader, "a relocation's symbol");
            vector_push(reader->arena, &section->relocations, relocation);
        }
    }
}

bool is_arm_object(String bytes) {
    return is_elf(bytes) && bytes.length >= ELF_HEADER_SIZE && half_at(bytes, 16) == ELF_FILE_RELOCATABLE &&
           half_at(bytes, 18) == ELF_MACHINE_ARM;
}

ElfFile elf_read(Arena *arena, const char *name, String bytes) {
    Reader reader = {arena, {name}, bytes};
    check_identity(&reader);
    reader.file = (ElfFile){half_at(bytes, 16), half_at(bytes, 18), word_at(bytes, 24)};
    if (reader.file.machine != ELF_MACHINE_ARM) fail_at(reader.position, "this ELF file is not for 32-bit ARM");
    read_sections(&reader);
    reader.file.symbols = read_symbols(&reader, ELF_SECTION_SYMTAB);
    reader.file.dynamic_symbols = read_symbols(&reader, ELF_SECTION_DYNSYM);
    if (!reader.file.symbols.count) reader.file.symbols = reader.file.dynamic_symbols;
    if (reader.file.type == ELF_FILE_RELOCATABLE) read_relocations(&reader);
    return reader.file;
}

// Attributes an image's bytes to symbols and source files, from its symbol table alone.
//
// A symbol table names the file only of local symbols. But every stretch of code starts with a local mapping symbol
// ($a, $t or $d), so code belongs to the file of the last local symbol before it. Data often has none, and is
// attributed only where a local symbol has the same address.
#include "report/image.h"

#include <stdlib.h>

#include "base/bits.h"
#include "base/failure.h"

#define UNKNOWN_FILE STRING("(unknown file)")

typedef struct {
    const ElfInputSymbol *symbol;
    uint32_t address;
    String file; // for a local symbol
} Placed;

typedef VECTOR(Placed) PlacedVector;

// The length of the printable character that starts `text`, or 0.
static size_t character_length(String text) {
    uint8_t first = (uint8_t)text.data[0];
    if (first < 0x80) return first >= ' ' && first != 0x7f;
    size_t length = first >= 0xf0 ? 4 : first >= 0xe0 ? 3 : 2;
    if (first < 0xc2 || first > 0xf4 || length > text.length) return 0;
    uint32_t code = first & (0x7f >> length);
    for (size_t i = 1; i < length; i++) {
        if ((text.data[i] & 0xc0) != 0x80) return 0;
        code = code << 6 | (text.data[i] & 0x3f);
    }
    static const uint32_t lowest[] = {0, 0, 0xa0, 0x800, 0x10000};
    return code >= lowest[length] && code <= 0x10ffff && code >> 11 != 0xd800 >> 11 ? length : 0;
}

static String printable(Arena *arena, String text) {
    Buffer result = {.arena = arena};
    while (text.length) {
        size_t length = character_length(text);
        buffer_append_string(&result, length ? (String){text.data, length} : STRING("?"));
        text = string_drop(text, MAX(length, 1));
    }
    return buffer_string(&result);
}

static bool is_allocated(const ElfInputSection *section) {
    return section->flags & ELF_FLAG_ALLOC && section->size;
}

static void lay_out_sections(ElfFile *elf) {
    uint32_t next = 0x1000;
    FOR_EACH(section, &elf->sections) {
        if (!is_allocated(section)) continue;
        section->address = section->load_address = next;
        next = (uint32_t)align_up((uint64_t)next + section->size + 4, 4);
    }
    FOR_EACH(symbol, &elf->symbols) symbol->value += elf->sections.items[symbol->section].address;
}

// Start-up code copies a section to RAM if it has two addresses. Linkers mark some tables in flash as writable.
static Footprint footprint_of(const ElfInputSection *section, uint32_t size) {
    bool is_stored = section->type != ELF_SECTION_NOBITS;
    bool is_variable = section->type == ELF_SECTION_PROGBITS &&
                       (section->flags & (ELF_FLAG_WRITE | ELF_FLAG_EXECUTE)) == ELF_FLAG_WRITE;
    return (Footprint){is_stored ? size : 0,
                       !is_stored || is_variable || section->load_address != section->address ? size : 0};
}

static bool is_mapping_symbol(const ElfInputSymbol *symbol) {
    String name = symbol->name;
    return name.length >= 2 && name.data[0] == '$' && strchr("atd", name.data[1]) &&
           (name.length == 2 || name.data[2] == '.');
}

// At one address: mapping symbols, then the largest, then the one that is most likely its proper name.
static int compare_placed(const void *left, const void *right) {
    const Placed *a = left, *b = right;
    if (a->symbol->section != b->symbol->section) return a->symbol->section < b->symbol->section ? -1 : 1;
    if (a->address != b->address) return a->address < b->address ? -1 : 1;
    int order = is_mapping_symbol(b->symbol) - is_mapping_symbol(a->symbol);
    if (!order && a->symbol->size != b->symbol->size) order = a->symbol->size > b->symbol->size ? -1 : 1;
    if (!order) order = (a->symbol->binding == ELF_BINDING_WEAK) - (b->symbol->binding == ELF_BINDING_WEAK);
    return order ? order : THREE_WAY(a->symbol, b->symbol);
}

static PlacedVector place_symbols(Image *image) {
    PlacedVector placed = {0};
    String file = {0};
    uint32_t last_file_start = 0;
    FOR_EACH(symbol, &image->elf.symbols) {
        if (symbol->type == ELF_SYMBOL_FILE) {
            file = printable(image->arena, symbol->name);
            last_file_start = placed.count;
        }
        const ElfInputSection *section = &image->elf.sections.items[symbol->section];
        uint32_t address = symbol->type == ELF_SYMBOL_FUNCTION ? symbol->value & ~1u : symbol->value;
        if (!is_allocated(section) || symbol->type == ELF_SYMBOL_SECTION || address - section->address >= section->size)
            continue;
        vector_push(image->arena, &placed,
                    (Placed){symbol, address, symbol->binding == ELF_BINDING_LOCAL ? file : (String){0}});
    }
    // GNU ld adds a $d for each data section that lacks one, after the last file's symbols.
    for (uint32_t i = last_file_start; i < placed.count; i++)
        if (string_is(placed.items[i].symbol->name, "$d")) placed.items[i].file = (String){0};
    if (placed.count) qsort(placed.items, placed.count, sizeof *placed.items, compare_placed);
    return placed;
}

static void add_region(Image *image, const ElfInputSection *section, uint32_t address, BytesKind kind) {
    if (!(section->flags & ELF_FLAG_EXECUTE) || !section->contents.length) return;
    if (image->regions.count && vector_last(&image->regions).address == address) image->regions.count--;
    vector_push(image->arena, &image->regions, (Region){address, kind, section});
}

static void add_routine(Image *image, const ElfInputSection *section, Routine routine) {
    if (image->routines.count && vector_last(&image->routines).address == routine.address) return;
    vector_push(image->arena, &image->routines, routine);
    add_region(image, section, routine.address, routine.is_thumb ? BYTES_THUMB : BYTES_ARM);
}

// What $a, $t or $d says of the bytes after it.
static BytesKind mapped_kind(const ElfInputSymbol *symbol) {
    char letter = symbol->name.data[1];
    return letter == 'a' ? BYTES_ARM : letter == 't' ? BYTES_THUMB : BYTES_DATA;
}

// Takes the section's own symbols from the front of `rest`.
static void divide_section(Image *image, uint32_t index, PlacedVector *rest) {
    const ElfInputSection *section = &image->elf.sections.items[index];
    String section_name = printable(image->arena, section->name);
    uint32_t covered = 0, unnamed = section->size; // `covered` is an offset
    Placed last_local = {0};
    for (; rest->count && rest->items->symbol->section == index; rest->items++, rest->count--) {
        const Placed *placed = rest->items;
        const ElfInputSymbol *symbol = placed->symbol;
        if (placed->file.length) last_local = *placed;
        if (is_mapping_symbol(symbol)) {
            add_region(image, section, placed->address, mapped_kind(symbol));
            continue;
        }
        bool is_function = symbol->type == ELF_SYMBOL_FUNCTION;
        bool has_file = last_local.symbol && (is_function || last_local.address == placed->address);
        String name = printable(image->arena, symbol->name), file = has_file ? last_local.file : UNKNOWN_FILE;
        if (is_function)
            add_routine(image, section, (Routine){placed->address, symbol->size, name, file, symbol->value & 1});

        uint32_t offset = placed->address - section->address, start = MAX(offset, covered);
        uint32_t end = offset + MIN(symbol->size, section->size - offset);
        if (end <= start) continue;
        vector_push(image->arena, &image->pieces,
                    (Piece){name, file, section_name, placed->address, footprint_of(section, end - start)});
        unnamed -= end - start;
        covered = end;
    }
    if (!unnamed) return;
    String name = string_format(image->arena, "(unnamed in %.*s)", STRING_ARGUMENTS(section_name));
    vector_push(image->arena, &image->pieces,
                (Piece){name, UNKNOWN_FILE, section_name, section->address, footprint_of(section, unnamed)});
}

// For structures that start with an address.
static int compare_addresses(const void *left, const void *right) {
    uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    return THREE_WAY(a, b);
}

Image read_image(Arena *arena, const char *name, String bytes) {
    Image image = {arena, printable(arena, string_from(name)), elf_read(arena, name, bytes)};
    if (!image.elf.sections.count) fail_at((Position){name}, "the file has no section table");
    if (image.elf.type == ELF_FILE_RELOCATABLE) lay_out_sections(&image.elf);
    PlacedVector symbols = place_symbols(&image);
    for (uint32_t i = 0; i < image.elf.sections.count; i++)
        if (is_allocated(&image.elf.sections.items[i])) divide_section(&image, i, &symbols);
    if (image.regions.count) qsort(image.regions.items, image.regions.count, sizeof(Region), compare_addresses);
    if (image.routines.count) qsort(image.routines.items, image.routines.count, sizeof(Routine), compare_addresses);
    return image;
}

const Region *region_at(const Image *image, uint32_t address) {
    uint32_t low = 0, high = image->regions.count;
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        if (image->regions.items[middle].address <= address)
            low = middle + 1;
        else
            high = middle;
    }
    const Region *region = low ? &image->regions.items[low - 1] : NULL;
    return region && address - region->section->address < region->section->size ? region : NULL;
}

const Routine *routine_at(const Image *image, uint32_t address) {
    if (!image->routines.count) return NULL;
    return bsearch(&address, image->routines.items, image->routines.count, sizeof(Routine), compare_addresses);
}

String bytes_at(const Image *image, uint32_t address) {
    const Region *region = region_at(image, address);
    return region ? string_drop(region->section->contents, address - region->section->address) : (String){0};
}

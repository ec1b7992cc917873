// Walks each executable section once, beside its sorted symbols and relocations. Mapping symbols tell ARM, Thumb and
// data apart; where they are stripped, the functions' addresses or the entry point do.
#include "arch/arm/isa/disassembler.h"

#include <stdlib.h>

#include "arch/arm/isa/attributes.h"
#include "arch/arm/isa/decoder.h"
#include "arch/arm/isa/fixups.h"
#include "arch/arm/isa/printer.h"
#include "arch/arm/isa/relocations.h"

// A symbol of a listed section.
typedef struct {
    uint32_t section, address;
    char content; // a ContentKind, or 0 if the symbol says nothing of it
    const ElfInputSymbol *symbol;
    bool is_label; // false for a mapping symbol
} Mark;

typedef VECTOR(Mark) Marks;

typedef struct {
    const ElfFile *file;
    Buffer *out;
    Marks marks, labels;
    uint64_t features;
    uint32_t section_index;
    const ElfInputSection *section;
    const ElfInputRelocation *relocation, *relocations_end;
    uint32_t target; // of the instruction being printed
    bool is_target_relocated;
} Listing;

static int compare_marks(const void *left, const void *right) {
    const Mark *a = left;
    const Mark *b = right;
    if (a->section != b->section) return a->section < b->section ? -1 : 1;
    if (a->address != b->address) return a->address < b->address ? -1 : 1;
    if (a->is_label != b->is_label) return a->is_label ? -1 : 1;
    return THREE_WAY(a->symbol, b->symbol);
}

static int compare_relocations(const void *left, const void *right) {
    const ElfInputRelocation *a = left;
    const ElfInputRelocation *b = right;
    if (a->offset != b->offset) return a->offset < b->offset ? -1 : 1;
    return (int)a->type - (int)b->type;
}

static void collect_marks(Listing *listing) {
    Arena *arena = listing->out->arena;
    FOR_EACH(symbol, &listing->file->symbols) {
        String name = symbol->name;
        if (!symbol->section || !name.length || symbol->type == ELF_SYMBOL_SECTION) continue;
        Mark mark = {symbol->section, symbol->value, .symbol = symbol, .is_label = true};
        if (name.length >= 2 && name.data[0] == '$' && strchr("adt", name.data[1]) &&
            (name.length == 2 || name.data[2] == '.')) {
            mark.content = name.data[1];
            mark.is_label = false;
        } else if (symbol->type == ELF_SYMBOL_FUNCTION || symbol->type == ELF_SYMBOL_IFUNC) {
            mark.content = symbol->value & 1 ? CONTENT_THUMB : CONTENT_ARM;
            mark.address &= ~1u;
        } else if (symbol->type == ELF_SYMBOL_OBJECT) {
            mark.content = CONTENT_DATA;
        }
        vector_push(arena, &listing->marks, mark);
    }
    if (listing->marks.count) qsort(listing->marks.items, listing->marks.count, sizeof(Mark), compare_marks);
    FOR_EACH(mark, &listing->marks)
        if (mark->is_label) vector_push(arena, &listing->labels, *mark);
}

// How many marks come before `address` in `section`, or lie at it.
static uint32_t count_up_to(const Marks *marks, uint32_t section, uint32_t address) {
    uint32_t low = 0;
    for (uint32_t high = marks->count; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        const Mark *mark = &marks->items[middle];
        if (mark->section < section || (mark->section == section && mark->address <= address))
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

// A name from a file may hold anything, and goes to a terminal.
static void print_name(Buffer *out, String name) {
    for (size_t index = 0; index < name.length; index++) {
        uint8_t byte = (uint8_t)name.data[index];
        if (byte < ' ' || byte == 0x7f)
            buffer_format(out, "\\x%02x", byte);
        else
            buffer_append_byte(out, (char)byte);
    }
}

// At least `digits` digits, filled on the left with `fill`.
static void print_hexadecimal(Buffer *out, uint32_t number, unsigned digits, char fill) {
    unsigned needed = MAX((bit_length(number) + 3) / 4, 1);
    unsigned length = MAX(digits, needed);
    char *text = buffer_extend(out, length);
    memset(text, fill, length);
    for (unsigned index = 0; index < needed; index++)
        text[length - 1 - index] = "0123456789abcdef"[number >> 4 * index & 15];
}

static bool holds(const ElfInputSection *section, uint32_t address, uint32_t size) {
    return (uint64_t)(address - section->address) + size <= section->contents.length;
}

static uint32_t section_holding(const Listing *listing, uint32_t address) {
    const ElfFile *file = listing->file;
    if (holds(listing->section, address, 0) || file->type == ELF_FILE_RELOCATABLE) return listing->section_index;
    FOR_EACH(section, &file->sections)
        if (section->flags & ELF_FLAG_ALLOC && holds(section, address, 1))
            return (uint32_t)(section - file->sections.items);
    return 0;
}

static void print_address(const Listing *listing, uint32_t address) {
    Buffer *out = listing->out;
    buffer_append_text(out, "0x");
    print_hexadecimal(out, address, 1, '0');
    uint32_t section = section_holding(listing, address);
    uint32_t count = count_up_to(&listing->labels, section, address);
    if (!count || listing->labels.items[count - 1].section != section) return;
    const Mark *label = &listing->labels.items[count - 1];
    buffer_append_text(out, " <");
    print_name(out, label->symbol->name);
    if (address != label->address) {
        buffer_append_text(out, "+0x");
        print_hexadecimal(out, address - label->address, 1, '0');
    }
    buffer_append_byte(out, '>');
}

static void print_relocated_symbol(const Listing *listing, const ElfInputRelocation *relocation) {
    const ElfInputSymbol *symbol = &listing->file->symbols.items[relocation->symbol];
    bool is_section = symbol->type == ELF_SYMBOL_SECTION;
    print_name(listing->out, is_section ? listing->file->sections.items[symbol->section].name : symbol->name);
}

static void print_target(const void *context, Buffer *out, Operand operand) {
    const Listing *listing = context;
    if (!listing->is_target_relocated) {
        print_address(listing, listing->target);
        return;
    }
    print_relocated_symbol(listing, listing->relocation);
    if (operand.value) buffer_format(out, "%+d", operand.value);
}

static void print_relocations(Listing *listing, uint32_t end) {
#define RELOCATION_NAME(name, number) [number] = #name,
    static const char names[][20] = {ARM_RELOCATIONS(RELOCATION_NAME)};
    for (; listing->relocation != listing->relocations_end && listing->relocation->offset < end;
         listing->relocation++) {
        uint32_t type = listing->relocation->type;
        if (type < COUNT_OF(names) && names[type][0])
            buffer_format(listing->out, "\t@ R_ARM_%s ", names[type]);
        else
            buffer_format(listing->out, "\t@ relocation %u ", type);
        print_relocated_symbol(listing, listing->relocation);
    }
}

static const ElfInputRelocation *relocation_at(const Listing *listing, uint32_t offset) {
    const ElfInputRelocation *first = listing->section->relocations.items;
    for (const ElfInputRelocation *end = listing->relocations_end; first != end;) {
        const ElfInputRelocation *middle = first + (end - first) / 2;
        if (middle->offset == offset) return middle;
        if (middle->offset < offset)
            first = middle + 1;
        else
            end = middle;
    }
    return NULL;
}

// Says where a pc-relative load reads, and which word it finds.
static void print_literal(const Listing *listing, unsigned size) {
    Buffer *out = listing->out;
    buffer_append_text(out, "\t@ ");
    print_address(listing, listing->target);
    if (size != 4 || !holds(listing->section, listing->target, size)) return;
    uint32_t offset = listing->target - listing->section->address;
    uint32_t word = read_little_endian(listing->section->contents, offset, size);
    const ElfInputRelocation *relocation = relocation_at(listing, offset);
    buffer_append_text(out, " = ");
    if (relocation) print_relocated_symbol(listing, relocation);
    if (word || !relocation) buffer_format(out, "%s0x%x", relocation ? "+" : "", word);
}

static void print_instruction(Listing *listing, ArmDecoded *decoded, uint32_t offset) {
    const OpcodeInfo *info = &arm_opcode_info[decoded->instruction.opcode];
    unsigned fixup = decoded->encoded.fixup;
    bool is_literal = false;
    if (arm_fixup_is_distance(fixup)) {
        Operand *label = &decoded->operands[info->operand_count - 1];
        uint32_t distance = label->value == ARM_MINUS_ZERO ? 0 : (uint32_t)label->value;
        listing->target = arm_fixup_origin(fixup, listing->section->address + offset) + distance;
        listing->is_target_relocated =
            listing->relocation != listing->relocations_end && listing->relocation->offset == offset;
        is_literal = info->operands[info->operand_count - 1].type == ARM_TYPE_LITERAL;
        if (!is_literal)
            *label = (Operand){OPERAND_EXPRESSION, .value = (int32_t)(distance + arm_fixup_origin(fixup, 0))};
    }
    arm_print_encoded(listing->out, &decoded->instruction, decoded->encoded, &(OperandPrinter){print_target, listing});
    if (is_literal && !listing->is_target_relocated) print_literal(listing, info->access_size);
}

// A word, or a halfword, or two halfwords, in a column of one width.
static void print_bits(Buffer *out, uint32_t bits, unsigned size, bool is_split) {
    if (is_split) {
        print_hexadecimal(out, bits >> 16, 4, '0');
        buffer_append_byte(out, ' ');
        print_hexadecimal(out, bits & 0xffff, 4, '0');
    } else {
        print_hexadecimal(out, bits, 2 * size, '0');
        buffer_append(out, "       ", 9 - 2 * size);
    }
    buffer_append_byte(out, '\t');
}

static uint32_t list_data(Listing *listing, String bytes, uint32_t address) {
    unsigned size = bytes.length >= 4 && address % 4 == 0 ? 4 : bytes.length >= 2 && address % 2 == 0 ? 2 : 1;
    uint32_t value = read_little_endian(bytes, 0, size);
    print_bits(listing->out, value, size, false);
    buffer_append_text(listing->out, size == 4 ? ".word\t0x" : size == 2 ? ".short\t0x" : ".byte\t0x");
    print_hexadecimal(listing->out, value, 2 * size, '0');
    return size;
}

// Returns the size, or 0 if no instruction fits in `bytes`.
static uint32_t list_code(Listing *listing, ArmDecoder *decoder, String bytes, uint32_t offset) {
    ArmDecoded decoded;
    bool is_valid = arm_decode(decoder, bytes, &decoded);
    bool is_thumb = decoder->features & ARM_FEATURE(THUMB_MODE);
    ArmEncoded encoded = decoded.encoded;
    if (!encoded.size) return 0;
    print_bits(listing->out, encoded.bits, encoded.size, is_thumb && encoded.size == 4);
    if (is_valid)
        print_instruction(listing, &decoded, offset);
    else
        buffer_format(listing->out, ".inst%s\t0x%x", !is_thumb ? "" : encoded.size == 4 ? ".w" : ".n", encoded.bits);
    return encoded.size;
}

// Lists the offsets from `start` to `end`, which hold one kind of content.
static void list_run(Listing *listing, uint32_t start, uint32_t end, ContentKind content) {
    const ElfInputSection *section = listing->section;
    ArmDecoder decoder = {listing->features | (content == CONTENT_THUMB ? ARM_FEATURE(THUMB_MODE) : 0)};
    while (listing->relocation != listing->relocations_end && listing->relocation->offset < start)
        listing->relocation++;
    for (uint32_t offset = start; offset < end;) {
        String bytes = {section->contents.data + offset, end - offset};
        print_hexadecimal(listing->out, section->address + offset, 8, ' ');
        buffer_append_text(listing->out, ":  ");
        uint32_t size = content == CONTENT_DATA ? 0 : list_code(listing, &decoder, bytes, offset);
        offset += size ? size : list_data(listing, bytes, section->address + offset);
        print_relocations(listing, offset);
        buffer_append_byte(listing->out, '\n');
    }
}

static void print_label(Buffer *out, const Mark *label) {
    buffer_append_byte(out, '\n');
    print_hexadecimal(out, label->address, 8, '0');
    buffer_append_text(out, " <");
    print_name(out, label->symbol->name);
    buffer_append_text(out, ">:\n");
}

// Lists the part of a section between two offsets.
static void list_section(Listing *listing, uint32_t index, uint32_t start, uint32_t end) {
    const ElfInputSection *section = &listing->file->sections.items[index];
    listing->section = section;
    listing->section_index = index;
    listing->relocation = listing->relocations_end = section->relocations.items;
    if (section->relocations.count) {
        qsort(section->relocations.items, section->relocations.count, sizeof(ElfInputRelocation), compare_relocations);
        listing->relocations_end += section->relocations.count;
    }
    bool starts_in_thumb = listing->features & ARM_FEATURE(M_PROFILE) || listing->file->entry & 1;
    ContentKind content = starts_in_thumb ? CONTENT_THUMB : CONTENT_ARM;
    const Marks *marks = &listing->marks;
    for (uint32_t next = count_up_to(marks, index - 1, UINT32_MAX);
         next < marks->count && marks->items[next].section == index; next++) {
        const Mark *mark = &marks->items[next];
        uint32_t offset = mark->address - section->address;
        if (offset >= end) continue;
        list_run(listing, start, offset, content);
        if (mark->is_label && offset >= start) print_label(listing->out, mark);
        if (mark->content) content = (ContentKind)mark->content;
        start = MAX(start, offset);
    }
    list_run(listing, start, end, content);
}

static void list_symbol(Listing *listing, String name) {
    bool is_found = false;
    FOR_EACH(label, &listing->labels) {
        if (!string_equals(label->symbol->name, name)) continue;
        const ElfInputSection *section = &listing->file->sections.items[label->section];
        uint32_t start = label->address - section->address;
        uint64_t end = (uint64_t)start + label->symbol->size;
        uint32_t next = count_up_to(&listing->labels, label->section, label->address);
        if (!label->symbol->size)
            end = next < listing->labels.count && listing->labels.items[next].section == label->section
                      ? listing->labels.items[next].address - section->address
                      : UINT32_MAX;
        list_section(listing, label->section, start, (uint32_t)MIN(end, section->contents.length));
        is_found = true;
    }
    if (!is_found) fail_input("no symbol '%.*s' is defined", STRING_ARGUMENTS(name));
}

static bool is_m_profile(const ElfFile *file) {
    return arm_attributes_of(file).tags[ARM_TAG_CPU_ARCH_PROFILE].number == 'M';
}

void arm_disassemble(const ElfFile *file, ArmListingOptions options, Buffer *out) {
    if (file->machine != ELF_MACHINE_ARM) fail_input("this ELF file is not for ARM, but for machine %u", file->machine);
    Listing listing = {file, out};
    listing.features = options.subtarget ? options.subtarget->features & ~ARM_FEATURE(THUMB_MODE)
                                         : arm_decoder_features(is_m_profile(file));
    collect_marks(&listing);
    if (options.symbol.length) {
        list_symbol(&listing, options.symbol);
        return;
    }
    for (uint32_t index = 1; index < file->sections.count; index++) {
        const ElfInputSection *section = &file->sections.items[index];
        if (!(section->flags & ELF_FLAG_EXECUTE) || !section->contents.length) continue;
        buffer_append_text(out, out->count ? "\nSection " : "Section ");
        print_name(out, section->name);
        buffer_append_text(out, ":\n");
        list_section(&listing, index, 0, (uint32_t)section->contents.length);
    }
}

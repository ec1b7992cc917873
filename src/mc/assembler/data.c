// Adds bytes, fixups and fragments to the current section, and reads the directives for data and padding.
#include <inttypes.h>

#include "base/bits.h"
#include "mc/assembler/assembler.h"
#include "obj/leb128.h"

// Longer runs of one value are fragments, so that zeros take no memory.
enum { LONGEST_IMMEDIATE_FILL = 4096, LARGEST_ALIGNMENT_BITS = 31 };

static void mark_content(Assembler *assembler, ContentKind content) {
    Draft *draft = assembler->sections.current;
    if (draft->content == (char)content) return;
    draft->content = (char)content;
    vector_push(assembler->arena, &draft->labels, (PendingLabel){place_in(draft), NULL, (char)content});
}

char *asm_emit_bytes(Assembler *assembler, size_t size, ContentKind content) {
    Draft *draft = assembler->sections.current;
    mc_check_room(draft->section, (uint64_t)draft->bytes.count + size);
    mark_content(assembler, content);
    return buffer_extend(&draft->bytes, size);
}

void asm_emit_fixup(Assembler *assembler, unsigned kind, const Expression *expression) {
    Draft *draft = assembler->sections.current;
    vector_push(assembler->arena, &draft->fixups,
                (PendingFixup){place_in(draft), (uint8_t)kind, expression, current_activity()->position});
}

static void add_fragment(Assembler *assembler, Fragment fragment) {
    Draft *draft = assembler->sections.current;
    fragment.offset = draft->bytes.count;
    fragment.features = assembler->features;
    fragment.position = current_activity()->position;
    vector_push(assembler->arena, &draft->fragments, fragment);
}

void asm_emit_fragment(Assembler *assembler, Fragment fragment, ContentKind content) {
    mark_content(assembler, content);
    add_fragment(assembler, fragment);
}

void asm_store_repeated(char *bytes, uint64_t size, uint64_t value, unsigned value_size) {
    if (value_size == 1 || !value)
        memset(bytes, (int)(value & 0xff), size);
    else
        for (uint64_t index = 0; index < size; index++) bytes[index] = (char)(value >> 8 * (index % value_size));
}

void asm_emit_value(Assembler *assembler, const Expression *expression, unsigned size) {
    int64_t number = 0;
    if (expression->kind == EXPRESSION_NUMBER)
        number = expression->number;
    else if (size == 8)
        fail_input("a value of 8 bytes must be a number that is known here");
    else
        asm_emit_fixup(assembler, FIXUP_DATA8 + count_trailing_zeros(size), expression);
    if (size < 8 && number >> 8 * size != 0 && number >> 8 * size != -1)
        fail_input("%" PRId64 " does not fit in %u bits", number, 8 * size);
    asm_store_repeated(asm_emit_bytes(assembler, size, CONTENT_DATA), size, (uint64_t)number, size);
}

void asm_emit_fill(Assembler *assembler, const Expression *count, unsigned size, uint64_t value) {
    if (count->kind == EXPRESSION_NUMBER && (uint64_t)count->number <= LONGEST_IMMEDIATE_FILL) {
        size_t total = (size_t)count->number * size;
        if (total) asm_store_repeated(asm_emit_bytes(assembler, total, CONTENT_DATA), total, value, size);
        return;
    }
    asm_emit_fragment(assembler,
                      (Fragment){FRAGMENT_FILL, .fill_size = (uint8_t)size, .fill = value, .expression = count},
                      CONTENT_DATA);
}

void asm_emit_origin(Assembler *assembler, const Expression *address, uint8_t fill) {
    asm_emit_fragment(assembler, (Fragment){FRAGMENT_ORIGIN, .fill_size = 1, .fill = fill, .expression = address},
                      CONTENT_DATA);
}

// Padding keeps the kind of content before it. While nothing before it can change size, it needs no fragment.
static void add_padding(Assembler *assembler, Fragment padding) {
    Draft *draft = assembler->sections.current;
    draft->section->alignment = MAX(draft->section->alignment, padding.alignment);
    const SectionDescription *description = &draft->section->description;
    padding.pads_code &= description->flags & ELF_FLAG_EXECUTE && description->type != ELF_SECTION_NOBITS;
    if (draft->fragments.count || assembler->is_measuring || padding.alignment > LONGEST_IMMEDIATE_FILL) {
        add_fragment(assembler, padding);
        return;
    }
    padding.features = assembler->features;
    padding.size = asm_padding_size(&padding, mc_section_size(draft->section) + draft->bytes.count);
    asm_write_fill(assembler, &padding, buffer_extend(&draft->bytes, padding.size));
}

void asm_emit_alignment(Assembler *assembler, uint32_t alignment, bool pads_code) {
    add_padding(assembler, (Fragment){FRAGMENT_ALIGN, .pads_code = pads_code, .fill_size = 1, .alignment = alignment,
                                      .most_padding = alignment});
}

uint32_t asm_read_alignment(Assembler *assembler) {
    uint32_t alignment = (uint32_t)asm_read_number(assembler, 0, UINT32_C(1) << LARGEST_ALIGNMENT_BITS);
    if (alignment & (alignment - 1)) fail_input("an alignment must be a power of two");
    return MAX(alignment, 1);
}

// Reads a comma and a number, unless either is left out.
static bool read_optional_number(Assembler *assembler, uint64_t *number) {
    Scanner *scanner = &assembler->scanner;
    if (!scan_accept(scanner, ',') || !scan_peek(scanner) || scan_peek(scanner) == ',') return false;
    *number = (uint64_t)asm_read_number(assembler, INT64_MIN, INT64_MAX);
    return true;
}

// The variant is the size of the fill, negated if the alignment is given in bytes and not as a power of two.
static void read_align(Assembler *assembler, int variant) {
    Fragment padding = {FRAGMENT_ALIGN, .fill_size = (uint8_t)(variant < 0 ? -variant : MAX(variant, 1)),
                        .alignment = 4};
    if (scan_peek(&assembler->scanner))
        padding.alignment =
            variant < 0 ? asm_read_alignment(assembler) : 1u << asm_read_number(assembler, 0, LARGEST_ALIGNMENT_BITS);
    // In GNU as for ARM, `.align 0` asks for a word, as a bare `.align` does. C libraries rely on that.
    if (!variant && padding.alignment == 1) padding.alignment = 4;
    padding.pads_code = !read_optional_number(assembler, &padding.fill);
    uint64_t most = 0;
    read_optional_number(assembler, &most);
    padding.most_padding = most && most < padding.alignment ? (uint32_t)most : padding.alignment;
    add_padding(assembler, padding);
}

static void read_even(Assembler *assembler, UNUSED int variant) {
    asm_emit_alignment(assembler, 2, true);
}

static void read_values(Assembler *assembler, int size) {
    if (!scan_peek(&assembler->scanner)) return;
    do asm_emit_value(assembler, asm_read_expression(assembler), (unsigned)size);
    while (scan_accept(&assembler->scanner, ','));
}

static void read_floats(Assembler *assembler, int size) {
    do {
        double value;
        if (!scan_float(&assembler->scanner, size == 4, &value))
            scan_fail(&assembler->scanner, "a floating-point number");
        union {
            float single;
            double whole;
            uint32_t word;
            uint64_t bits;
        } number;
        if (size == 4)
            number.single = (float)value;
        else
            number.whole = value;
        asm_emit_fill(assembler, asm_number_expression(assembler, 1), (unsigned)size,
                      size == 4 ? number.word : number.bits);
    } while (scan_accept(&assembler->scanner, ','));
}

static void emit_string(Assembler *assembler, String bytes) {
    if (bytes.length) memcpy(asm_emit_bytes(assembler, bytes.length, CONTENT_DATA), bytes.data, bytes.length);
}

static void read_strings(Assembler *assembler, int is_terminated) {
    Scanner *scanner = &assembler->scanner;
    while (scan_peek(scanner)) {
        String text = scan_string(scanner, assembler->arena);
        text.length += is_terminated && scan_peek(scanner) != '"';
        emit_string(assembler, text);
        scan_accept(scanner, ',');
    }
}

static void read_leb128(Assembler *assembler, int is_signed) {
    do {
        const Expression *value = asm_read_expression(assembler);
        Buffer *bytes = &assembler->sections.current->bytes;
        mark_content(assembler, CONTENT_DATA);
        if (value->kind != EXPRESSION_NUMBER)
            add_fragment(assembler, (Fragment){FRAGMENT_LEB128, is_signed, .size = 1, .expression = value});
        else if (is_signed)
            buffer_append_sleb128(bytes, value->number);
        else
            buffer_append_uleb128(bytes, (uint64_t)value->number);
    } while (scan_accept(&assembler->scanner, ','));
}

static void read_space(Assembler *assembler, UNUSED int variant) {
    const Expression *count = asm_read_expression(assembler);
    uint64_t value = 0;
    read_optional_number(assembler, &value);
    asm_emit_fill(assembler, count, 1, value & 0xff);
}

static void read_fill(Assembler *assembler, UNUSED int variant) {
    const Expression *count = asm_read_expression(assembler);
    uint64_t size = 1;
    uint64_t value = 0;
    read_optional_number(assembler, &size);
    read_optional_number(assembler, &value);
    if (size > 8) fail_input("each value of .fill may have 8 bytes at most");
    if (size) asm_emit_fill(assembler, count, (unsigned)size, (uint32_t)value);
}

static void read_origin(Assembler *assembler, UNUSED int variant) {
    const Expression *address = asm_read_expression(assembler);
    uint64_t fill = 0;
    read_optional_number(assembler, &fill);
    asm_emit_origin(assembler, address, (uint8_t)fill);
}

static void include_bytes(Assembler *assembler, UNUSED int variant) {
    const char *path;
    String bytes = asm_read_named_file(assembler, &path);
    uint64_t skipped = 0;
    read_optional_number(assembler, &skipped);
    uint64_t count = bytes.length - skipped;
    read_optional_number(assembler, &count);
    if (skipped > bytes.length || count > bytes.length - skipped)
        fail_input("'%s' has only %zu bytes", path, bytes.length);
    emit_string(assembler, (String){bytes.data + skipped, count});
}

const Directive asm_data_directives[] = {
    {".byte", read_values, 1},
    {".dc.b", read_values, 1},
    {".short", read_values, 2},
    {".hword", read_values, 2},
    {".2byte", read_values, 2},
    {".dc.w", read_values, 2},
    {".word", read_values, 4},
    {".long", read_values, 4},
    {".int", read_values, 4},
    {".4byte", read_values, 4},
    {".dc.l", read_values, 4},
    {".dc.a", read_values, 4},
    {".quad", read_values, 8},
    {".8byte", read_values, 8},
    {".float", read_floats, 4},
    {".single", read_floats, 4},
    {".double", read_floats, 8},
    {".ascii", read_strings, false},
    {".asciz", read_strings, true},
    {".string", read_strings, true},
    {".uleb128", read_leb128, false},
    {".sleb128", read_leb128, true},
    {".space", read_space},
    {".skip", read_space},
    {".zero", read_space},
    {".fill", read_fill},
    {".org", read_origin},
    {".incbin", include_bytes},
    {".align", read_align, 0},
    {".p2align", read_align, 1},
    {".p2alignw", read_align, 2},
    {".p2alignl", read_align, 4},
    {".balign", read_align, -1},
    {".balignw", read_align, -2},
    {".balignl", read_align, -4},
    {".even", read_even},
    {0},
};

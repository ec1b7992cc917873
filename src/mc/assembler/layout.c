// Sizes the fragments and appends the drafts to the object. Instructions start at their smallest and only grow, so
// the rounds come to an end; each is linear, and their number is bounded.
#include "base/bits.h"
#include "mc/assembler/assembler.h"
#include "obj/leb128.h"

// After the first limit every instruction takes its largest form. Only a size that depends on itself meets the second.
enum { ROUNDS_BEFORE_WIDENING = 32, MAX_ROUNDS = 64 };

uint32_t asm_padding_size(const Fragment *fragment, uint32_t address) {
    uint32_t size = -address & (fragment->alignment - 1);
    return size <= fragment->most_padding ? size : 0;
}

void asm_write_fill(const Assembler *assembler, const Fragment *fragment, char *bytes) {
    if (fragment->pads_code)
        assembler->target->write_padding(fragment->features, bytes, fragment->size);
    else
        asm_store_repeated(bytes, fragment->size, fragment->fill, fragment->fill_size);
}

static uint32_t address_of(const Draft *draft, uint32_t start, Place place) {
    if (!place.fragment_count) return start + place.offset;
    const Fragment *before = &draft->fragments.items[place.fragment_count - 1];
    return before->address + before->size + (place.offset - before->offset);
}

// Gives every fragment and label its address, from the sizes as they stand.
static void place_draft(const Assembler *assembler, Draft *draft) {
    uint32_t start = mc_section_size(draft->section);
    uint64_t added = start;
    FOR_EACH(fragment, &draft->fragments) {
        fragment->address = (uint32_t)added + fragment->offset;
        if (fragment->kind == FRAGMENT_ALIGN)
            fragment->size =
                assembler->is_measuring ? fragment->alignment - 1 : asm_padding_size(fragment, fragment->address);
        if ((added += fragment->size) + draft->bytes.count > UINT32_MAX)
            fail_at(fragment->position, "the section grows beyond 4 GiB here");
    }
    FOR_EACH(label, &draft->labels)
        if (label->symbol) label->symbol->value = address_of(draft, start, label->place);
}

// The number that a fragment holds; for an origin, its offset in the section.
static int64_t number_of(Assembler *assembler, const Draft *draft, const Fragment *fragment) {
    Evaluated value = asm_evaluate(assembler, fragment->expression);
    if (fragment->kind == FRAGMENT_ORIGIN && value.symbol && value.symbol->section == draft->section) {
        value.number = (int64_t)((uint64_t)value.number + value.symbol->value);
        value.symbol = NULL;
    }
    if (!is_plain_number(value)) fail_input("this expression must be a number");
    return value.number;
}

// Negative if it would move backwards.
static int64_t fill_size(Assembler *assembler, const Draft *draft, const Fragment *fragment) {
    int64_t number = number_of(assembler, draft, fragment);
    if (number < 0) return -1;
    if (number > UINT32_MAX) fail_input("the section grows beyond 4 GiB here");
    int64_t size = fragment->kind == FRAGMENT_ORIGIN ? number - fragment->address : number * fragment->fill_size;
    return MIN(size, UINT32_MAX);
}

static uint32_t leb128_size(int64_t number, bool is_signed) {
    unsigned bits =
        is_signed ? bit_length((uint64_t)(number < 0 ? ~number : number)) + 1 : bit_length((uint64_t)number);
    return MAX((bits + 6) / 7, 1);
}

static uint32_t measure(Assembler *assembler, const Draft *draft, const Fragment *fragment, bool takes_largest) {
    current_activity()->position = fragment->position;
    switch (fragment->kind) {
    case FRAGMENT_INSTRUCTION:
        return assembler->target->measure_instruction(assembler, fragment, draft->section, takes_largest);
    case FRAGMENT_LEB128:
        return MAX(fragment->size, leb128_size(number_of(assembler, draft, fragment), fragment->is_signed));
    case FRAGMENT_ALIGN: return fragment->size;
    default: return (uint32_t)MAX(fill_size(assembler, draft, fragment), 0);
    }
}

static void lay_out(Assembler *assembler) {
    const Fragment *changed;
    unsigned round = 0;
    do {
        changed = NULL;
        bool takes_largest = ++round > ROUNDS_BEFORE_WIDENING || assembler->is_measuring;
        FOR_EACH(draft, &assembler->touched) place_draft(assembler, *draft);
        FOR_EACH(draft, &assembler->touched) {
            // An origin takes up what the fragments before it have gained in this round.
            uint32_t growth = 0;
            FOR_EACH(fragment, &(*draft)->fragments) {
                if (fragment->kind == FRAGMENT_ORIGIN) fragment->address += growth;
                uint32_t size = measure(assembler, *draft, fragment, takes_largest);
                if (size != fragment->size) changed = fragment;
                growth += size - fragment->size;
                fragment->size = size;
            }
        }
        if (changed && round == MAX_ROUNDS) fail_at(changed->position, "this size depends on itself and never settles");
    } while (changed);
}

static void add_fixup(Assembler *assembler, McSection *section, uint32_t offset, unsigned kind,
                      const Expression *expression) {
    if (assembler->is_measuring) return;
    Evaluated value = asm_evaluate(assembler, expression);
    if (value.number > UINT32_MAX || value.number < -(int64_t)UINT32_MAX)
        fail_input("this value does not fit in 32 bits");
    value = as_named(value);
    const Position *position = arena_copy(assembler->arena, &current_activity()->position, sizeof(Position));
    mc_add_fixup(section, (McFixup){offset, (uint8_t)kind, value.specifier, false, (int32_t)value.number, value.symbol,
                                    value.subtracted, position});
}

static _Noreturn void refuse_content(const McSection *section) {
    fail_input("the section '%.*s' can hold only zeros", STRING_ARGUMENTS(section->description.name));
}

static void append_bytes(Draft *draft, uint32_t start, uint32_t end) {
    McSection *section = draft->section;
    if (start == end) return;
    if (section->description.type != ELF_SECTION_NOBITS) {
        memcpy(buffer_extend(&section->contents.bytes, end - start), draft->bytes.items + start, end - start);
        return;
    }
    mc_append_zeros(section, end - start);
    for (uint32_t index = start; index < end; index++)
        if (draft->bytes.items[index]) refuse_content(section);
}

// A number that has shrunk since it was sized is padded.
static void write_leb128(char *bytes, uint32_t size, int64_t number, bool is_signed) {
    for (uint32_t index = 0; index < size; index++) {
        bytes[index] = (char)((number & 0x7f) | (index + 1 < size ? 0x80 : 0));
        number = is_signed ? number >> 7 : (int64_t)((uint64_t)number >> 7);
    }
}

static void append_fragment(Assembler *assembler, Draft *draft, const Fragment *fragment) {
    McSection *section = draft->section;
    current_activity()->position = fragment->position;
    bool is_fill = fragment->kind == FRAGMENT_FILL || fragment->kind == FRAGMENT_ORIGIN;
    if (is_fill && fill_size(assembler, draft, fragment) < 0) fail_input("this would move backwards in the section");
    bool is_zeros = !fragment->fill && !fragment->pads_code && (is_fill || fragment->kind == FRAGMENT_ALIGN);
    if (!is_zeros && section->description.type == ELF_SECTION_NOBITS) refuse_content(section);
    if (is_zeros || !fragment->size || assembler->is_measuring) return mc_append_zeros(section, fragment->size);
    char *bytes = buffer_extend(&section->contents.bytes, fragment->size);
    if (fragment->kind == FRAGMENT_LEB128) {
        write_leb128(bytes, fragment->size, number_of(assembler, draft, fragment), fragment->is_signed);
    } else if (fragment->kind == FRAGMENT_INSTRUCTION) {
        unsigned kind = assembler->target->write_instruction(assembler, fragment, bytes);
        if (kind) add_fixup(assembler, section, fragment->address, kind, fragment->expression);
    } else {
        asm_write_fill(assembler, fragment, bytes);
    }
}

static void append_draft(Assembler *assembler, Draft *draft) {
    McSection *section = draft->section;
    uint32_t start = mc_section_size(section);
    mc_check_room(section, address_of(draft, start, place_in(draft)) - start);
    uint32_t copied = 0;
    uint32_t fixup_count = 0;
    for (uint32_t index = 0; index <= draft->fragments.count; index++) {
        for (; fixup_count < draft->fixups.count && draft->fixups.items[fixup_count].place.fragment_count == index;
             fixup_count++) {
            const PendingFixup *fixup = &draft->fixups.items[fixup_count];
            current_activity()->position = fixup->position;
            if (section->description.type == ELF_SECTION_NOBITS) refuse_content(section);
            add_fixup(assembler, section, address_of(draft, start, fixup->place), fixup->kind, fixup->expression);
        }
        const Fragment *fragment = index < draft->fragments.count ? &draft->fragments.items[index] : NULL;
        uint32_t end = fragment ? fragment->offset : draft->bytes.count;
        append_bytes(draft, copied, end);
        copied = end;
        if (fragment) append_fragment(assembler, draft, fragment);
    }
    FOR_EACH(label, &draft->labels) {
        if (label->symbol)
            asm_symbol_state(assembler, label->symbol)->fragment_count = 0;
        else
            mc_mark_content(section, address_of(draft, start, label->place), (ContentKind)label->content);
    }
    draft->bytes.count = draft->fragments.count = draft->labels.count = draft->fixups.count = 0;
    draft->content = 0;
    draft->is_touched = false;
}

void asm_flush(Assembler *assembler) {
    lay_out(assembler);
    if (!assembler->is_measuring) asm_settle_symbols(assembler);
    FOR_EACH(draft, &assembler->touched) append_draft(assembler, *draft);
    assembler->touched.count = 0;
}

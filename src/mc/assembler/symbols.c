// Labels, assignments, and the directives that describe symbols.
#include "base/bits.h"
#include "mc/assembler/assembler.h"

SymbolState *asm_symbol_state(Assembler *assembler, const McSymbol *symbol) {
    if (symbol->number >= assembler->symbols.count)
        vector_resize(assembler->arena, &assembler->symbols, symbol->number + 1);
    return &assembler->symbols.items[symbol->number];
}

McSymbol *asm_read_symbol(Assembler *assembler) {
    Scanner *scanner = &assembler->scanner;
    bool is_quoted = scan_peek(scanner) == '"';
    return mc_symbol(assembler->object,
                     is_quoted ? scan_string(scanner, assembler->arena) : scan_expect_name(scanner, "a symbol"));
}

static void refuse_second_definition(Assembler *assembler, const McSymbol *symbol) {
    if (symbol->definition != SYMBOL_UNDEFINED || asm_symbol_state(assembler, symbol)->expression)
        fail_input("'%.*s' is defined twice", STRING_ARGUMENTS(symbol->name));
}

void asm_place_label(Assembler *assembler, McSymbol *symbol) {
    Draft *draft = assembler->sections.current;
    refuse_second_definition(assembler, symbol);
    mc_define_symbol(symbol, draft->section, mc_section_size(draft->section) + draft->bytes.count);
    asm_symbol_state(assembler, symbol)->fragment_count = draft->fragments.count;
    if (draft->fragments.count) vector_push(assembler->arena, &draft->labels, (PendingLabel){place_in(draft), symbol});
}

static bool is_function(const McSymbol *symbol) {
    return symbol->type == ELF_SYMBOL_FUNCTION || symbol->type == ELF_SYMBOL_IFUNC;
}

void asm_define_label(Assembler *assembler, McSymbol *symbol) {
    asm_place_label(assembler, symbol);
    bool is_in_thumb = assembler->code_kind == CONTENT_THUMB;
    asm_symbol_state(assembler, symbol)->is_in_thumb = is_in_thumb;
    symbol->is_thumb |= assembler->next_label_is_thumb || (is_in_thumb && is_function(symbol));
    assembler->next_label_is_thumb = false;
}

McSymbol *asm_label_here(Assembler *assembler) {
    McSymbol *symbol = mc_temporary_symbol(assembler->object);
    asm_place_label(assembler, symbol);
    return symbol;
}

static NumberedLabel *numbered_label(Assembler *assembler, uint64_t number) {
    uint32_t *slot = integer_map_slot(assembler->arena, &assembler->label_numbers, number);
    if (!*slot) {
        vector_push(assembler->arena, &assembler->numbered_labels, (NumberedLabel){0});
        *slot = assembler->numbered_labels.count;
    }
    return &assembler->numbered_labels.items[*slot - 1];
}

McSymbol *asm_find_numbered_label(Assembler *assembler, uint64_t number, bool is_forward) {
    NumberedLabel *label = numbered_label(assembler, number);
    assembler->has_named_number = true;
    if (!is_forward && label->previous) return label->previous;
    if (!is_forward && !assembler->is_measuring)
        fail_input("there is no label '%llu' before this", (unsigned long long)number);
    if (!label->next) label->next = mc_temporary_symbol(assembler->object);
    return label->next;
}

void asm_define_numbered_label(Assembler *assembler, uint64_t number) {
    McSymbol *symbol = asm_find_numbered_label(assembler, number, true);
    asm_place_label(assembler, symbol);
    *numbered_label(assembler, number) = (NumberedLabel){symbol};
}

McSymbol *asm_assign_symbol(Assembler *assembler, McSymbol *symbol, const Expression *expression) {
    SymbolState *state = asm_symbol_state(assembler, symbol);
    if (!state->expression || state->formula || state->is_weak_reference)
        refuse_second_definition(assembler, symbol);
    else if (symbol->use != USE_NONE && symbol->binding != ELF_BINDING_WEAK)
        symbol = mc_supersede_symbol(assembler->object, symbol);
    state = asm_symbol_state(assembler, symbol);
    state->expression = expression;
    if (state->is_pending) return symbol;
    state->is_pending = true;
    vector_push(assembler->arena, &assembler->pending_symbols,
                (PendingSymbol){symbol, NULL, current_activity()->position});
    return symbol;
}

static void settle_value(Assembler *assembler, McSymbol *symbol) {
    asm_symbol_state(assembler, symbol)->is_pending = false;
    Evaluated value = as_named(asm_evaluate(assembler, asm_symbol_state(assembler, symbol)->expression));
    if (value.subtracted || value.specifier)
        fail_input("'%.*s' must be a number, or a symbol plus a number", STRING_ARGUMENTS(symbol->name));
    symbol->definition = value.symbol ? SYMBOL_EQUATED : SYMBOL_ABSOLUTE;
    symbol->aliased = value.symbol;
    symbol->value = (uint32_t)value.number;
}

static void settle_size(Assembler *assembler, McSymbol *symbol, const Expression *expression) {
    Evaluated size = asm_evaluate(assembler, expression);
    if (!is_plain_number(size)) fail_input("the size of '%.*s' is not a number", STRING_ARGUMENTS(symbol->name));
    symbol->size = (uint32_t)size.number;
}

// A function at a label in Thumb code is a Thumb function, whatever the label's own type.
static void note_thumb_alias(Assembler *assembler, McSymbol *symbol) {
    if (!is_function(symbol)) return;
    McSymbol *label = asm_evaluate(assembler, asm_symbol_state(assembler, symbol)->expression).symbol;
    symbol->is_thumb |= label && (label->is_thumb || asm_symbol_state(assembler, label)->is_in_thumb);
}

void asm_settle_symbols(Assembler *assembler) {
    FOR_EACH(pending, &assembler->pending_symbols) {
        current_activity()->position = pending->position;
        if (pending->size)
            settle_size(assembler, pending->symbol, pending->size);
        else
            settle_value(assembler, pending->symbol);
    }
    FOR_EACH(pending, &assembler->pending_symbols)
        if (!pending->size) note_thumb_alias(assembler, pending->symbol);
    assembler->pending_symbols.count = 0;
}

McSymbol *asm_read_assignment(Assembler *assembler) {
    McSymbol *symbol = asm_read_symbol(assembler);
    scan_expect(&assembler->scanner, ',');
    return asm_assign_symbol(assembler, symbol, asm_read_expression(assembler));
}

static void read_set(Assembler *assembler, UNUSED int variant) {
    asm_read_assignment(assembler);
}

// Reads a name that has had no value before, and a comma.
static McSymbol *read_new_name(Assembler *assembler) {
    McSymbol *symbol = asm_read_symbol(assembler);
    scan_expect(&assembler->scanner, ',');
    refuse_second_definition(assembler, symbol);
    return symbol;
}

static void read_equivalence(Assembler *assembler, int is_formula) {
    McSymbol *symbol = read_new_name(assembler);
    Scanner start = assembler->scanner;
    assembler->has_named_number = false;
    asm_assign_symbol(assembler, symbol, asm_read_expression(assembler));
    if (!is_formula || assembler->has_named_number) return; // 1b and 1f mean what they do here
    String formula = string_copy(assembler->arena, scan_rest(&start));
    asm_symbol_state(assembler, symbol)->formula = arena_copy(assembler->arena, &formula, sizeof formula);
}

static void read_weak_reference(Assembler *assembler, UNUSED int variant) {
    McSymbol *alias = read_new_name(assembler);
    asm_assign_symbol(assembler, alias, asm_weak_expression(assembler, asm_read_symbol(assembler)));
    asm_symbol_state(assembler, alias)->is_weak_reference = true;
    alias->is_unlisted = true;
}

// symbol, name@version, remove
static void read_version(Assembler *assembler, UNUSED int variant) {
    Scanner *scanner = &assembler->scanner;
    Arena *arena = assembler->object->arena;
    McVersion version = {asm_read_symbol(assembler)};
    scan_expect(scanner, ',');
    version.name = string_copy(arena, scan_expect_name(scanner, "a name"));
    scan_expect(scanner, '@');
    for (version.at_signs = 1; version.at_signs < 3 && scan_accept(scanner, '@');) version.at_signs++;
    version.version = string_copy(arena, scan_until_separator(scanner));
    if (!version.version.length) scan_fail(scanner, "a version");
    bool is_removed = scan_accept(scanner, ',');
    if (is_removed && !scan_accept_word(scanner, "remove")) scan_fail(scanner, "'remove'");
    version.replaces = is_removed || version.at_signs == 3;
    vector_push(arena, &assembler->object->versions, version);
}

static void read_binding(Assembler *assembler, int binding) {
    do {
        McSymbol *symbol = asm_read_symbol(assembler);
        mc_bind_symbol(symbol, (unsigned)binding);
        asm_symbol_state(assembler, symbol)->is_declared_local = binding == ELF_BINDING_LOCAL;
    } while (scan_accept(&assembler->scanner, ','));
}

static void read_visibility(Assembler *assembler, int visibility) {
    do asm_read_symbol(assembler)->visibility = (uint8_t)visibility;
    while (scan_accept(&assembler->scanner, ','));
}

String asm_read_tagged_word(Assembler *assembler) {
    Scanner *scanner = &assembler->scanner;
    if (scan_peek(scanner) == '"') return scan_string(scanner, assembler->arena);
    if (!scan_accept(scanner, '%')) scan_accept(scanner, '#');
    return scan_expect_name(scanner, "a type, such as %function or %progbits");
}

static void read_type(Assembler *assembler, UNUSED int variant) {
    static const struct {
        const char *name, *constant;
        uint8_t type;
    } types[] = {
        {"function", "stt_func", ELF_SYMBOL_FUNCTION}, {"object", "stt_object", ELF_SYMBOL_OBJECT},
        {"tls_object", "stt_tls", ELF_SYMBOL_TLS},     {"notype", "stt_notype", ELF_SYMBOL_NOTYPE},
        {"common", "stt_common", ELF_SYMBOL_OBJECT},   {"gnu_indirect_function", "stt_gnu_ifunc", ELF_SYMBOL_IFUNC},
        {"gnu_unique_object", "", ELF_SYMBOL_OBJECT},
    };
    McSymbol *symbol = asm_read_symbol(assembler);
    scan_accept(&assembler->scanner, ',');
    String name = asm_read_tagged_word(assembler);
    size_t index = 0;
    while (!is_word(name, types[index].name) && !is_word(name, types[index].constant))
        if (++index == COUNT_OF(types)) fail_input("unknown symbol type '%.*s'", STRING_ARGUMENTS(name));
    symbol->type = types[index].type;
    if (is_word(name, "gnu_unique_object")) symbol->binding = ELF_BINDING_UNIQUE;
    symbol->is_thumb |= is_function(symbol) && asm_symbol_state(assembler, symbol)->is_in_thumb;
}

static void read_size(Assembler *assembler, UNUSED int variant) {
    McSymbol *symbol = asm_read_symbol(assembler);
    scan_expect(&assembler->scanner, ',');
    vector_push(assembler->arena, &assembler->pending_symbols,
                (PendingSymbol){symbol, asm_read_expression(assembler), current_activity()->position});
}

static void reserve_in_bss(Assembler *assembler, McSymbol *symbol, uint32_t alignment) {
    SectionChoice choice = assembler->sections;
    SectionDescription bss = mc_default_section(STRING(".bss"));
    asm_switch_section(assembler, mc_section(assembler->object, &bss));
    asm_emit_alignment(assembler, alignment, false);
    asm_place_label(assembler, symbol);
    asm_emit_fill(assembler, asm_number_expression(assembler, symbol->size), 1, 0);
    assembler->sections = choice;
}

static void read_common(Assembler *assembler, int is_local) {
    enum { LARGEST_NATURAL_ALIGNMENT = 8 };
    McSymbol *symbol = asm_read_symbol(assembler);
    scan_expect(&assembler->scanner, ',');
    uint32_t size = (uint32_t)asm_read_number(assembler, 0, UINT32_MAX);
    symbol->size = symbol->definition == SYMBOL_COMMON ? MAX(symbol->size, size) : size;
    symbol->type = ELF_SYMBOL_OBJECT;
    uint32_t alignment = MIN(1u << bit_length(symbol->size / 2), LARGEST_NATURAL_ALIGNMENT);
    if (scan_accept(&assembler->scanner, ',')) alignment = asm_read_alignment(assembler);
    if (is_local || asm_symbol_state(assembler, symbol)->is_declared_local) {
        reserve_in_bss(assembler, symbol, alignment);
        return;
    }
    if (symbol->definition != SYMBOL_COMMON) refuse_second_definition(assembler, symbol);
    mc_bind_symbol(symbol, ELF_BINDING_GLOBAL);
    symbol->definition = SYMBOL_COMMON;
    symbol->value = alignment;
}

const Directive asm_symbol_directives[] = {
    {".set", read_set},
    {".equ", read_set},
    {".equiv", read_equivalence, false},
    {".eqv", read_equivalence, true},
    {".weakref", read_weak_reference},
    {".symver", read_version},
    {".global", read_binding, ELF_BINDING_GLOBAL},
    {".globl", read_binding, ELF_BINDING_GLOBAL},
    {".weak", read_binding, ELF_BINDING_WEAK},
    {".local", read_binding, ELF_BINDING_LOCAL},
    {".hidden", read_visibility, ELF_VISIBILITY_HIDDEN},
    {".protected", read_visibility, ELF_VISIBILITY_PROTECTED},
    {".internal", read_visibility, ELF_VISIBILITY_INTERNAL},
    {".type", read_type},
    {".size", read_size},
    {".comm", read_common, false},
    {".lcomm", read_common, true},
    // Any undefined symbol is external, and every address counts as significant.
    {".extern", asm_ignore_directive},
    {".addrsig", asm_ignore_directive},
    {".addrsig_sym", asm_ignore_directive},
    {0},
};

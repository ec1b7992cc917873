// Puts a module's symbols in a fixed order, and chooses the section of each definition. All choices are made before
// anything is written, because a named section takes the flags of all that it holds.
#include <stdlib.h>

#include "codegen/emit/constants.h"
#include "ir/constant.h"
#include "ir/metadata.h"
#include "ir/symbol_order.h"

bool is_emitted(const Symbol *symbol) {
    return symbol->is_definition && symbol->linkage != LINKAGE_AVAILABLE_EXTERNALLY &&
           symbol->linkage != LINKAGE_APPENDING && !string_is(symbol->section, "llvm.metadata");
}

McSection *section_in_comdat(Emitter *emitter, SectionDescription description, const Comdat *comdat) {
    McObject *object = emitter->stream.object;
    if (comdat) {
        if (comdat->kind != COMDAT_ANY && comdat->kind != COMDAT_NO_DEDUPLICATE)
            fail_input("the comdat '%.*s' has a selection kind that ELF lacks", STRING_ARGUMENTS(comdat->name));
        description.group = mc_symbol(object, comdat->name);
        description.is_plain_group = comdat->kind == COMDAT_NO_DEDUPLICATE;
    }
    McSection *section = mc_section(object, &description);
    uint32_t *flags = &section->description.flags;
    if ((*flags ^ description.flags) & ELF_FLAG_TLS)
        fail_input("the section '%.*s' cannot hold both thread-local and other symbols",
                   STRING_ARGUMENTS(description.name));
    // One member with contents, or one that has to be read, decides for the whole section.
    if (section->description.type == ELF_SECTION_NOBITS) section->description.type = description.type;
    *flags = (*flags | description.flags) & ~((*flags ^ description.flags) & ELF_FLAG_ARM_PURECODE);
    return section;
}

static SectionDescription describe(String name, uint32_t type, uint32_t flags) {
    return (SectionDescription){name, type, ELF_FLAG_ALLOC | flags};
}

// The usual section for a variable with these contents.
static SectionDescription variable_section(const Emitter *emitter, const Symbol *variable, Contents contents) {
    bool is_zero = contents == CONTENTS_ZERO;
    uint32_t type = is_zero ? ELF_SECTION_NOBITS : ELF_SECTION_PROGBITS;
    if (variable->thread_local_model)
        return describe(is_zero ? STRING(".tbss") : STRING(".tdata"), type, ELF_FLAG_WRITE | ELF_FLAG_TLS);
    if (!variable->is_constant) return describe(is_zero ? STRING(".bss") : STRING(".data"), type, ELF_FLAG_WRITE);
    if (contents == CONTENTS_ADDRESSES && emitter->is_position_independent)
        return describe(STRING(".data.rel.ro"), ELF_SECTION_PROGBITS, ELF_FLAG_WRITE);
    return describe(STRING(".rodata"), ELF_SECTION_PROGBITS, 0);
}

// The linker keeps one copy of equal strings in such a section.
static void allow_string_merging(const Emitter *emitter, const Symbol *variable, SectionDescription *description) {
    if (!variable->is_constant || variable->address_significance != ADDRESS_UNNAMED || variable->thread_local_model ||
        !symbol_is_local(variable))
        return;
    unsigned size = string_character_size(variable->initializer.pool, variable->initializer.value);
    if (!size || symbol_alignment(emitter->module, variable) != size) return;
    description->name = string_format(emitter->arena, "%.*s.str%u.%u", STRING_ARGUMENTS(description->name), size, size);
    description->flags |= ELF_FLAG_MERGE | ELF_FLAG_STRINGS;
    description->entry_size = size;
}

static SectionDescription named_section(const Symbol *symbol, uint32_t flags, Contents contents) {
    SectionDescription description = mc_default_section(symbol->section);
    bool is_known_name = description.flags;
    if (symbol->is_section_for_zeros && contents == CONTENTS_ZERO && !is_known_name)
        description.type = ELF_SECTION_NOBITS;
    if (description.type == ELF_SECTION_NOBITS && contents != CONTENTS_ZERO)
        fail_input("'%.*s' is not all zeros, so it cannot go in the section '%.*s'", STRING_ARGUMENTS(symbol->name),
                   STRING_ARGUMENTS(symbol->section));
    description.flags = (description.flags & ~(uint32_t)(ELF_FLAG_MERGE | ELF_FLAG_STRINGS)) | flags;
    description.entry_size = 0;
    return description;
}

// In text, GNU as gives code sections of one name a single unwind index, which then fits only the last of them.
static bool may_repeat_section_name(const Emitter *emitter, const Symbol *symbol) {
    return symbol->kind != SYMBOL_FUNCTION || !emitter->stream.text || emitter->symbols[symbol->index].is_retained;
}

// Each input has its own share of a named section, which the linker places or drops as it would that of an object.
static uint32_t share_of_input(Emitter *emitter, const Symbol *symbol) {
    if (emitter->module->input_count <= 1 || !may_repeat_section_name(emitter, symbol)) return 0;
    uint32_t *share = integer_map_slot(emitter->arena, &emitter->input_shares, (uintptr_t)symbol->position.file);
    if (!*share) *share = ++emitter->unique_sections;
    return *share;
}

// A linker script knows a symbol by the name that its source gives it, which another may have too.
static void name_section_after(Emitter *emitter, const Symbol *symbol, SectionDescription *description) {
    bool is_renamed = symbol->original_name.length && symbol->linkage == LINKAGE_INTERNAL;
    String name = is_renamed ? symbol->original_name : object_symbol(emitter, symbol)->name;
    description->name =
        string_format(emitter->arena, "%.*s.%.*s", STRING_ARGUMENTS(description->name), STRING_ARGUMENTS(name));
    if (is_renamed && may_repeat_section_name(emitter, symbol)) description->unique_id = ++emitter->unique_sections;
}

static McSection *choose_section(Emitter *emitter, const Symbol *symbol) {
    bool is_function = symbol->kind == SYMBOL_FUNCTION;
    bool is_retained = emitter->symbols[symbol->index].is_retained;
    Contents contents =
        is_function ? CONTENTS_NUMBERS : constant_contents(symbol->initializer.pool, symbol->initializer.value);
    SectionDescription description = is_function
                                         ? describe(STRING(".text"), ELF_SECTION_PROGBITS,
                                                    ELF_FLAG_EXECUTE | emitter->code_flags(symbol->machine_code))
                                         : variable_section(emitter, symbol, contents);

    if (symbol->section.length) {
        description = named_section(symbol, description.flags, contents);
        description.unique_id = is_retained ? ++emitter->unique_sections : share_of_input(emitter, symbol);
    } else {
        if (symbol->comdat || is_retained ||
            (is_function ? emitter->options->function_sections : emitter->options->data_sections))
            name_section_after(emitter, symbol, &description);
        // Assemblers open a plain .text of their own, whose flags cannot change.
        else if (description.flags & ELF_FLAG_ARM_PURECODE)
            description.name = STRING(".text.execute_only");
        if (!is_function && !is_retained) allow_string_merging(emitter, symbol, &description);
    }
    if (is_retained) description.flags |= ELF_FLAG_RETAIN;
    return section_in_comdat(emitter, description, symbol->comdat);
}

static void mark_retained(Emitter *emitter) {
    const Symbol *list = find_symbol(emitter->module, STRING("llvm.used"));
    if (!list || list->kind != SYMBOL_VARIABLE || !list->is_definition) return;
    FOR_EACH_OPERAND(member, list->initializer.pool, list->initializer.value) {
        const Symbol *symbol = pointed_symbol(list->initializer.pool, member);
        if (symbol) emitter->symbols[symbol->index].is_retained = true;
    }
}

// Each of these asks for something in the object, and is no mere hint.
static void check_attachments(const Module *module, const Symbol *symbol) {
    static const char *const KINDS[] = {"absolute_symbol", "associated", "exclude", "pcsections"};
    for (size_t index = 0; index < COUNT_OF(KINDS); index++)
        if (symbol_attachment(module, symbol, string_from(KINDS[index])).index)
            fail_at(symbol->position, "the metadata '!%s' of '%s' is not supported", KINDS[index], symbol->name.data);
}

void plan_emission(Emitter *emitter) {
    Module *module = emitter->module;
    SymbolVector *order = &emitter->order;
    *order = symbols_in_fixed_order(module, emitter->arena);

    emitter->symbols = NEW_ARRAY(emitter->arena, EmittedSymbol, module->symbols.count);
    emitter->neighbours = find_neighbours(module, emitter->options, emitter->arena);
    mark_retained(emitter);
    for (uint32_t ordinal = 0; ordinal < order->count; ordinal++) {
        const Symbol *symbol = order->items[ordinal];
        emitter->symbols[symbol->index].ordinal = ordinal;
        if (symbol->attachments.index) check_attachments(module, symbol);
        if (!is_emitted(symbol) || symbol->kind > SYMBOL_VARIABLE || symbol->linkage == LINKAGE_COMMON) continue;
        current_activity()->position = symbol->position;
        emitter->symbols[symbol->index].section = choose_section(emitter, symbol);
    }
}

typedef struct {
    uint64_t key;
    uint32_t offset; // in its group of neighbours
    Symbol *symbol;
} KeyedSymbol;

static int compare_keys(const void *left, const void *right) {
    const KeyedSymbol *first = left, *second = right;
    if (first->key != second->key) return first->key < second->key ? -1 : 1;
    return THREE_WAY(first->offset, second->offset);
}

// Variables go by falling alignment, which leaves the least padding. A named section keeps the program's order.
static KeyedSymbol with_sort_key(const Emitter *emitter, Symbol *symbol) {
    Neighbour neighbour = neighbour_of(&emitter->neighbours, symbol);
    uint64_t alignment = neighbour.leader ? GROUP_ALIGNMENT : symbol_alignment(emitter->module, symbol);
    uint64_t rank = symbol->section.length ? 0 : count_leading_zeros(alignment);
    uint32_t ordinal = emitter->symbols[(neighbour.leader ? neighbour.leader : symbol)->index].ordinal;
    return (KeyedSymbol){(uint64_t)section_of(emitter, symbol)->index << 38 | rank << 32 | ordinal, neighbour.offset,
                         symbol};
}

SymbolVector definitions_by_section(const Emitter *emitter, SymbolKind kind) {
    VECTOR(KeyedSymbol) keyed = {0};
    FOR_EACH(symbol, &emitter->order)
        if ((*symbol)->kind == kind && section_of(emitter, *symbol))
            vector_push(emitter->arena, &keyed, with_sort_key(emitter, *symbol));
    if (keyed.count) qsort(keyed.items, keyed.count, sizeof *keyed.items, compare_keys);
    SymbolVector definitions = {0};
    FOR_EACH(entry, &keyed) vector_push(emitter->arena, &definitions, entry->symbol);
    return definitions;
}

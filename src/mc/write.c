// Turns an object into an ELF file: resolves aliases and fixups, picks and orders the symbols, and adds the sections
// for groups and relocations. Linear in the size of the object.
#include "mc/call_frames.h"
#include "mc/line_table.h"
#include "obj/elf_writer.h"

typedef struct {
    uint32_t offset;
    McRelocation relocation;
} PlacedRelocation;

// What becomes of one section.
typedef struct {
    VECTOR(PlacedRelocation) relocations;
    uint32_t index; // in the file; its relocations follow it
} Output;

typedef struct {
    McSymbol *signature;
    Buffer members;
    uint32_t index;
} Group;

typedef struct {
    McObject *object;
    ElfWriter elf;
    Output *outputs;
    VECTOR(Group) groups;
    IntegerMap group_numbers; // by the number of the signature
} Writer;

static bool is_temporary(const McSymbol *symbol) {
    return symbol->is_unlisted || !symbol->name.length || string_starts_with(symbol->name, STRING(".L"));
}

static void apply_version(McObject *object, const McVersion *version) {
    McSymbol *symbol = version->symbol;
    bool is_defined = symbol->definition != SYMBOL_UNDEFINED;
    if (version->at_signs == 2 && !is_defined)
        fail_input("'%.*s' must be defined, since it is a default version", STRING_ARGUMENTS(symbol->name));
    String name = string_format(object->arena, "%.*s%s%.*s", STRING_ARGUMENTS(version->name),
                                version->at_signs > 1 && is_defined ? "@@" : "@", STRING_ARGUMENTS(version->version));
    if (version->replaces || !is_defined) {
        symbol->name = name;
        return;
    }
    McSymbol *alias = mc_symbol(object, name);
    *alias = (McSymbol){alias->name,
                        .aliased = symbol,
                        .definition = SYMBOL_EQUATED,
                        symbol->binding,
                        .visibility = symbol->visibility,
                        .number = alias->number};
}

// Gives an alias the definition of what it stands for. One for an undefined symbol stays an alias, of that directly.
static void resolve_alias(const McObject *object, McSymbol *symbol) {
    for (uint32_t steps = 0; symbol->aliased->definition == SYMBOL_EQUATED; steps++) {
        if (steps > object->symbols.count) fail_input("'%.*s' is defined by itself", STRING_ARGUMENTS(symbol->name));
        symbol->value += symbol->aliased->value;
        symbol->is_thumb |= symbol->aliased->is_thumb;
        symbol->aliased = symbol->aliased->aliased;
    }
    const McSymbol *target = symbol->aliased;
    if (target->definition != SYMBOL_IN_SECTION && target->definition != SYMBOL_ABSOLUTE) return;
    if (!symbol->size && !symbol->value) symbol->size = target->size;
    if (symbol->type == ELF_SYMBOL_NOTYPE && target->type != ELF_SYMBOL_SECTION) symbol->type = target->type;
    symbol->definition = target->definition;
    symbol->section = target->section;
    symbol->value += target->value;
    symbol->is_thumb |= target->is_thumb;
}

// Replaces a symbol that only stands for a number or for another symbol.
static McSymbol *see_through(McSymbol *symbol, uint32_t *offset) {
    if (!symbol || (symbol->definition != SYMBOL_EQUATED && symbol->definition != SYMBOL_ABSOLUTE)) return symbol;
    if (symbol->definition == SYMBOL_ABSOLUTE && symbol->binding == ELF_BINDING_WEAK) return symbol;
    *offset += symbol->value;
    return symbol->definition == SYMBOL_EQUATED ? symbol->aliased : NULL;
}

static _Noreturn void refuse(const McFixup *fixup, const McSymbol *symbol, const char *problem) {
    if (fixup->position) current_activity()->position = *fixup->position;
    if (!symbol->name.length) fail_input("a local label %s", problem);
    fail_input("'%.*s' %s", STRING_ARGUMENTS(symbol->name), problem);
}

// Leaves the fixup with one symbol at most.
static void simplify_fixup(const McSection *section, McFixup *fixup) {
    uint32_t added = (uint32_t)fixup->addend;
    uint32_t taken = 0;
    McSymbol *symbol = see_through(fixup->symbol, &added);
    const McSymbol *subtracted = see_through(fixup->subtracted, &taken);
    if (symbol && symbol->definition == SYMBOL_UNDEFINED && is_temporary(symbol))
        refuse(fixup, symbol, "is not defined");
    if (subtracted && subtracted->section && symbol && symbol->section == subtracted->section && !fixup->specifier) {
        added += symbol->value | (symbol->is_thumb && !subtracted->is_thumb);
        taken += subtracted->value;
        symbol = NULL;
    } else if (subtracted) {
        if (subtracted->section != section || fixup->is_relative)
            refuse(fixup, subtracted,
                   subtracted->section ? "is in another section, so it cannot be subtracted" : "is not defined");
        fixup->is_relative = true;
        taken += subtracted->value - fixup->offset;
    }
    fixup->symbol = symbol;
    fixup->subtracted = NULL;
    fixup->addend = (int32_t)(added - taken);
}

static void resolve_fixups(Writer *writer, McSection *section) {
    Output *output = &writer->outputs[section->index];
    vector_reserve(writer->object->arena, &output->relocations, section->fixups.count);
    FOR_EACH(fixup, &section->fixups) {
        simplify_fixup(section, fixup);
        McRelocation relocation = writer->object->target->resolve_fixup(section, fixup);
        if (!relocation.is_needed) continue;
        if (relocation.symbol) relocation.symbol->is_in_relocation = true;
        output->relocations.items[output->relocations.count++] = (PlacedRelocation){fixup->offset, relocation};
    }
}

// A group's section must come before its members.
static Group *group_of(Writer *writer, const SectionDescription *description) {
    Arena *arena = writer->object->arena;
    uint32_t *number = integer_map_slot(arena, &writer->group_numbers, description->group->number);
    if (!*number) {
        ElfSection section = {STRING(".group"), ELF_SECTION_GROUP, .link = ELF_SYMBOL_TABLE_INDEX, .alignment = 4,
                              .entry_size = 4};
        Group group = {description->group, {.arena = arena}, elf_add_section(&writer->elf, section)};
        buffer_append_little_endian(&group.members, description->is_plain_group ? 0 : ELF_GROUP_COMDAT, 4);
        vector_push(arena, &writer->groups, group);
        *number = writer->groups.count;
    }
    return &writer->groups.items[*number - 1];
}

static void add_section(Writer *writer, const McSection *section) {
    const SectionDescription *description = &section->description;
    Output *output = &writer->outputs[section->index];
    Group *group = description->group ? group_of(writer, description) : NULL;
    output->index = elf_add_section(&writer->elf,
                                    (ElfSection){description->name, description->type, description->flags,
                                                 .alignment = section->alignment, .entry_size = description->entry_size,
                                                 .contents = section->contents});
    if (group) buffer_append_little_endian(&group->members, output->index, 4);
    if (!output->relocations.count) return;
    Buffer name = {.arena = writer->object->arena};
    buffer_append_text(&name, ".rel");
    buffer_append_string(&name, description->name);
    uint32_t flags = ELF_FLAG_INFO_LINK | (description->flags & ELF_FLAG_GROUP);
    elf_add_section(&writer->elf, (ElfSection){buffer_string(&name), ELF_SECTION_REL, flags, ELF_SYMBOL_TABLE_INDEX,
                                               output->index, 4, ELF_RELOCATION_SIZE});
    if (group) buffer_append_little_endian(&group->members, output->index + 1, 4);
}

static void add_symbol(Writer *writer, McSymbol *symbol) {
    ElfSymbol entry = {symbol->name,      symbol->value | symbol->is_thumb, symbol->size, symbol->binding, symbol->type,
                       symbol->visibility};
    if (symbol->section) entry.section = writer->outputs[symbol->section->index].index;
    if (symbol->definition == SYMBOL_ABSOLUTE) entry.special_index = ELF_INDEX_ABSOLUTE;
    if (symbol->definition == SYMBOL_COMMON) entry.special_index = ELF_INDEX_COMMON;
    if (symbol->definition == SYMBOL_UNDEFINED) entry.value = 0;
    if (symbol->is_thumb && symbol->definition != SYMBOL_UNDEFINED && entry.type == ELF_SYMBOL_NOTYPE)
        entry.type = ELF_SYMBOL_FUNCTION;
    if (symbol->section && symbol->section->description.flags & ELF_FLAG_TLS && entry.type != ELF_SYMBOL_SECTION)
        entry.type = ELF_SYMBOL_TLS;
    symbol->table_index = elf_add_symbol(&writer->elf, &entry);
}

static void add_mapping_symbols(Writer *writer, const McSection *section) {
    bool has_code = section->description.flags & ELF_FLAG_EXECUTE;
    FOR_EACH(mark, &section->marks) has_code |= mark->kind != CONTENT_DATA;
    FOR_EACH(mark, &section->marks) {
        if (!has_code || mark->offset == mc_section_size(section)) return;
        ElfSymbol entry = {
            {(char[]){'$', mark->kind}, 2}, mark->offset, .section = writer->outputs[section->index].index};
        elf_add_symbol(&writer->elf, &entry);
    }
}

static bool is_in_table(const McSymbol *symbol) {
    if (symbol->definition == SYMBOL_EQUATED) return false;
    if (symbol->is_in_relocation || symbol->binding != ELF_BINDING_LOCAL) return true;
    return symbol->definition != SYMBOL_UNDEFINED && !is_temporary(symbol);
}

static bool is_local(const McSymbol *symbol) {
    return symbol->binding == ELF_BINDING_LOCAL && symbol->definition != SYMBOL_UNDEFINED &&
           symbol->definition != SYMBOL_COMMON;
}

// A signature that names nothing is defined by its group.
static void add_signature(Writer *writer, const Group *group) {
    McSymbol *symbol = group->signature;
    if (is_in_table(symbol)) return;
    if (symbol->definition == SYMBOL_IN_SECTION)
        add_symbol(writer, symbol);
    else
        symbol->table_index = elf_add_symbol(&writer->elf, &(ElfSymbol){symbol->name, .section = group->index});
}

static void add_file_symbol(Writer *writer, String name) {
    elf_add_symbol(&writer->elf, &(ElfSymbol){name, .type = ELF_SYMBOL_FILE, .special_index = ELF_INDEX_ABSOLUTE});
}

// Only local symbols belong to a file, so a global one leaves a mapping symbol at its address.
static void add_symbols_by_file(Writer *writer) {
    const String *current = NULL;
    FOR_EACH(place, &writer->object->symbols) {
        McSymbol *symbol = *place;
        if (!symbol->source_name || !is_in_table(symbol)) continue;
        if (symbol->source_name != current) add_file_symbol(writer, *(current = symbol->source_name));
        if (is_local(symbol)) {
            add_symbol(writer, symbol);
        } else if (symbol->definition == SYMBOL_IN_SECTION && !(symbol->section->description.flags & ELF_FLAG_TLS)) {
            char kind = symbol->type == ELF_SYMBOL_OBJECT ? 'd' : symbol->is_thumb ? 't' : 'a';
            ElfSymbol mark = {
                {(char[]){'$', kind}, 2}, symbol->value, .section = writer->outputs[symbol->section->index].index};
            elf_add_symbol(&writer->elf, &mark);
        }
    }
}

static void add_symbols(Writer *writer) {
    const McObject *object = writer->object;
    if (object->source_name.length) add_file_symbol(writer, object->source_name);
    FOR_EACH(section, &object->sections) add_mapping_symbols(writer, *section);
    FOR_EACH(group, &writer->groups) add_signature(writer, group);
    FOR_EACH(symbol, &object->symbols)
        if (is_in_table(*symbol) && is_local(*symbol) && !(*symbol)->source_name) add_symbol(writer, *symbol);
    add_symbols_by_file(writer);
    FOR_EACH(symbol, &object->symbols) {
        if (!is_in_table(*symbol) || is_local(*symbol)) continue;
        if ((*symbol)->binding == ELF_BINDING_LOCAL)
            (*symbol)->binding = (*symbol)->use == USE_WEAK ? ELF_BINDING_WEAK : ELF_BINDING_GLOBAL;
        add_symbol(writer, *symbol);
    }
}

// Fills in what refers to symbols and to other sections.
static void complete_section(Writer *writer, const McSection *section) {
    const Output *output = &writer->outputs[section->index];
    ElfSection *header = &writer->elf.sections.items[output->index];
    const McSymbol *link = section->description.link;
    if (link && !link->section)
        fail_input("'%.*s' must be defined, since a section is linked to it", STRING_ARGUMENTS(link->name));
    if (link) header->link = writer->outputs[link->section->index].index;
    if (!output->relocations.count) return;
    Buffer table = {.arena = writer->object->arena};
    vector_reserve(table.arena, &table, (size_t)output->relocations.count * ELF_RELOCATION_SIZE + 1);
    FOR_EACH(placed, &output->relocations) {
        const McSymbol *symbol = placed->relocation.symbol;
        elf_append_relocation(&table, placed->offset, symbol ? symbol->table_index : 0, placed->relocation.type);
    }
    header[1].contents.bytes = table;
}

void mc_object_write(McObject *object, SparseBuffer *output) {
    mc_write_line_table(object);
    mc_write_call_frames(object);
    Writer writer = {object, elf_writer_create(object->arena),
                     NEW_ARRAY(object->arena, Output, object->sections.count)};
    FOR_EACH(version, &object->versions) apply_version(object, version);
    FOR_EACH(symbol, &object->symbols)
        if ((*symbol)->definition == SYMBOL_EQUATED) resolve_alias(object, *symbol);
    FOR_EACH(section, &object->sections) resolve_fixups(&writer, *section);
    FOR_EACH(section, &object->sections) add_section(&writer, *section);
    add_symbols(&writer);
    FOR_EACH(section, &object->sections) complete_section(&writer, *section);
    FOR_EACH(group, &writer.groups) {
        writer.elf.sections.items[group->index].info = group->signature->table_index;
        writer.elf.sections.items[group->index].contents.bytes = group->members;
    }
    elf_writer_finish(&writer.elf, object->target->machine, object->flags, output);
}

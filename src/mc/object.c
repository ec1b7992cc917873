// The sections and symbols of an object under construction.
#include "mc/object.h"

#include "base/bits.h"
#include "base/fuzzing.h"

enum { MOST_CONTENTS = IS_FUZZED ? 1 << 22 : 1 << 30 };

McObject *mc_object_create(Arena *arena, const McTarget *target) {
    McObject *object = NEW(arena, McObject);
    object->arena = arena;
    object->target = target;
    return object;
}

static bool is_same_section(const SectionDescription *a, const SectionDescription *b) {
    return a->group == b->group && a->link == b->link && a->unique_id == b->unique_id;
}

static McSection *add_section(McObject *object, const SectionDescription *description) {
    McSection *section = NEW(object->arena, McSection);
    *section = (McSection){*description, 1, .contents.bytes.arena = object->arena, .index = object->sections.count};
    section->description.name = string_copy(object->arena, description->name);
    if (description->group) section->description.flags |= ELF_FLAG_GROUP;
    if (description->link) section->description.flags |= ELF_FLAG_LINK_ORDER;
    section->symbol = mc_temporary_symbol(object);
    section->symbol->type = ELF_SYMBOL_SECTION;
    mc_define_symbol(section->symbol, section, 0);
    vector_push(object->arena, &object->sections, section);
    return section;
}

// Many sections may share a name, so all that tells them apart is hashed. Only collisions are chained.
static uint64_t section_key(const SectionDescription *description) {
    uint64_t key = hash_mix(string_hash(description->name), description->unique_id);
    key = hash_mix(key, description->group ? description->group->number + 1 : 0);
    return hash_mix(key, description->link ? description->link->number + 1 : 0);
}

McSection *mc_section(McObject *object, const SectionDescription *description) {
    uint32_t *slot = integer_map_slot(object->arena, &object->section_keys, section_key(description));
    McSection *first = *slot ? object->sections.items[*slot - 1] : NULL;
    for (McSection *section = first; section; section = section->same_key)
        if (is_same_section(&section->description, description) &&
            string_equals(section->description.name, description->name))
            return section;
    McSection *section = add_section(object, description);
    section->same_key = first;
    *slot = object->sections.count;
    return section;
}

SectionDescription mc_default_section(String name) {
    enum { DATA = ELF_FLAG_ALLOC | ELF_FLAG_WRITE, CODE = ELF_FLAG_ALLOC | ELF_FLAG_EXECUTE };
    static const struct {
        char prefix[20];
        uint32_t type, flags;
    } defaults[] = {
        {".text", ELF_SECTION_PROGBITS, CODE},
        {".init", ELF_SECTION_PROGBITS, CODE},
        {".fini", ELF_SECTION_PROGBITS, CODE},
        {".rodata", ELF_SECTION_PROGBITS, ELF_FLAG_ALLOC},
        {".rodata1", ELF_SECTION_PROGBITS, ELF_FLAG_ALLOC},
        {".data", ELF_SECTION_PROGBITS, DATA},
        {".data1", ELF_SECTION_PROGBITS, DATA},
        {".bss", ELF_SECTION_NOBITS, DATA},
        {".noinit", ELF_SECTION_NOBITS, DATA},
        {".tdata", ELF_SECTION_PROGBITS, DATA | ELF_FLAG_TLS},
        {".tbss", ELF_SECTION_NOBITS, DATA | ELF_FLAG_TLS},
        {".init_array", ELF_SECTION_INIT_ARRAY, DATA},
        {".fini_array", ELF_SECTION_FINI_ARRAY, DATA},
        {".preinit_array", ELF_SECTION_PREINIT_ARRAY, DATA},
        {".note.GNU-stack", ELF_SECTION_PROGBITS, 0},
        {".note", ELF_SECTION_NOTE, 0},
    };
    for (size_t index = 0; index < COUNT_OF(defaults); index++) {
        String prefix = string_from(defaults[index].prefix);
        if (string_starts_with(name, prefix) && (name.length == prefix.length || name.data[prefix.length] == '.'))
            return (SectionDescription){name, defaults[index].type, defaults[index].flags};
    }
    return (SectionDescription){name, ELF_SECTION_PROGBITS};
}

McSymbol *mc_temporary_symbol(McObject *object) {
    McSymbol *symbol = NEW(object->arena, McSymbol);
    symbol->number = object->symbols.count;
    vector_push(object->arena, &object->symbols, symbol);
    return symbol;
}

McSymbol *mc_find_symbol(const McObject *object, String name) {
    uint32_t number = string_map_get(&object->symbol_names, name);
    return number ? object->symbols.items[number - 1] : NULL;
}

McSymbol *mc_symbol(McObject *object, String name) {
    McSymbol *symbol = mc_find_symbol(object, name);
    if (symbol) return symbol;
    symbol = mc_temporary_symbol(object);
    symbol->name = string_copy(object->arena, name);
    *string_map_slot(object->arena, &object->symbol_names, symbol->name) = object->symbols.count;
    return symbol;
}

McSymbol *mc_supersede_symbol(McObject *object, McSymbol *old) {
    McSymbol *symbol = mc_temporary_symbol(object);
    *symbol = (McSymbol){old->name,
                         .size = old->size,
                         .binding = old->binding,
                         .type = old->type,
                         .visibility = old->visibility,
                         .is_thumb = old->is_thumb,
                         .number = symbol->number};
    *string_map_slot(object->arena, &object->symbol_names, symbol->name) = object->symbols.count;
    old->binding = ELF_BINDING_LOCAL;
    old->is_unlisted = true;
    return symbol;
}

void mc_define_symbol(McSymbol *symbol, McSection *section, uint32_t offset) {
    if (symbol->definition != SYMBOL_UNDEFINED) fail_input("'%.*s' is defined twice", STRING_ARGUMENTS(symbol->name));
    symbol->definition = SYMBOL_IN_SECTION;
    symbol->section = section;
    symbol->value = offset;
}

void mc_check_room(const McSection *section, uint64_t count) {
    uint32_t most = section->description.type == ELF_SECTION_NOBITS ? UINT32_MAX : MOST_CONTENTS;
    if (count > most - MIN(mc_section_size(section), most))
        fail_input("the section '%.*s' is larger than %s", STRING_ARGUMENTS(section->description.name),
                   most == MOST_CONTENTS ? "1 GiB" : "4 GiB");
}

void mc_append_zeros(McSection *section, uint64_t count) {
    mc_check_room(section, count);
    if (section->description.type == ELF_SECTION_NOBITS)
        sparse_append_gap(&section->contents, (uint32_t)count);
    else
        sparse_append_zeros(&section->contents, (uint32_t)count);
}

void mc_align(McSection *section, uint32_t alignment) {
    section->alignment = MAX(section->alignment, alignment);
    mc_append_zeros(section, -mc_section_size(section) & (alignment - 1));
}

void mc_append_address(McSection *section, McSymbol *symbol, int32_t addend) {
    mc_add_fixup(section, (McFixup){mc_section_size(section), FIXUP_DATA32, .addend = addend, .symbol = symbol});
    mc_append_zeros(section, 4);
}

void mc_mark_content(McSection *section, uint32_t offset, ContentKind kind) {
    if (section->marks.count && vector_last(&section->marks).offset == offset) section->marks.count--;
    if (section->marks.count && vector_last(&section->marks).kind == (char)kind) return;
    vector_push(section->contents.bytes.arena, &section->marks, (ContentMark){offset, (char)kind});
}

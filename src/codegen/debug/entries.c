// Builds entries and writes them out. Entries with the same tag and forms share an abbreviation, and equal strings
// are stored once. The tree is walked by its links, so its depth costs no stack.
#include "codegen/debug/entries.h"

#include "obj/dwarf.h"
#include "obj/leb128.h"

struct EntryAttribute {
    EntryAttribute *next;
    uint16_t name, form;
    uint64_t number;
    const Entry *target;
    String bytes;
    const StreamValue *address;
};

void append_debug_address(DebugBytes *out, StreamValue value) {
    vector_push(out->bytes.arena, &out->addresses, (DebugAddress){out->bytes.count, value});
    buffer_append_little_endian(&out->bytes, 0, DWARF_ADDRESS_SIZE);
}

static const char *section_name(const DebugTables *tables, const DebugBytes *table) {
    bool is_version_5 = tables->writer->version >= 5;
    if (table == &tables->ranges) return is_version_5 ? ".debug_rnglists" : ".debug_ranges";
    if (table == &tables->locations) return is_version_5 ? ".debug_loclists" : ".debug_loc";
    return table == &tables->information ? ".debug_info" : table == &tables->strings ? ".debug_str" : ".debug_abbrev";
}

static StreamValue start_of(DebugWriter *writer, const char *name) {
    stream_section(&writer->emitter->stream, debug_section(writer, name));
    return debug_place(writer);
}

static void begin_list_header(const DebugTables *tables, DebugBytes *list) {
    if (tables->writer->version < 5) return;
    dwarf_begin_length(&list->bytes);
    buffer_append(&list->bytes, (char[]){5, 0, DWARF_ADDRESS_SIZE, 0, 0, 0, 0, 0}, 8);
}

#define ALL_TABLES(tables)                                                                                             \
    { &(tables)->information, &(tables)->abbreviations, &(tables)->strings, &(tables)->ranges, &(tables)->locations }

DebugTables *create_debug_tables(DebugWriter *writer) {
    Arena *arena = writer->emitter->arena;
    DebugTables *tables = NEW(arena, DebugTables);
    *tables = (DebugTables){writer, arena, .lines = start_of(writer, ".debug_line")};
    DebugBytes *const all[] = ALL_TABLES(tables);
    for (size_t index = 0; index < COUNT_OF(all); index++)
        *all[index] = (DebugBytes){{.arena = arena}, .start = start_of(writer, section_name(tables, all[index]))};
    begin_list_header(tables, &tables->ranges);
    begin_list_header(tables, &tables->locations);
    return tables;
}

void adopt_entry(Entry *parent, Entry *child) {
    child->parent = parent;
    *(parent->last_child ? &parent->last_child->sibling : &parent->first_child) = child;
    parent->last_child = child;
}

void adopt_entry_first(Entry *parent, Entry *child) {
    child->parent = parent;
    child->sibling = parent->first_child;
    parent->first_child = child;
    if (!parent->last_child) parent->last_child = child;
}

Entry *create_entry(DebugTables *tables, unsigned tag, Entry *parent) {
    Entry *entry = NEW(tables->arena, Entry);
    entry->tag = (uint16_t)tag;
    if (parent) adopt_entry(parent, entry);
    return entry;
}

static EntryAttribute *add_attribute(DebugTables *tables, Entry *entry, unsigned name, unsigned form) {
    EntryAttribute *attribute = NEW(tables->arena, EntryAttribute);
    attribute->name = (uint16_t)name;
    attribute->form = (uint16_t)form;
    *(entry->last_attribute ? &entry->last_attribute->next : &entry->first_attribute) = attribute;
    return entry->last_attribute = attribute;
}

void add_flag(DebugTables *tables, Entry *entry, unsigned name) {
    add_attribute(tables, entry, name, DW_FORM_flag_present);
}

void add_unsigned(DebugTables *tables, Entry *entry, unsigned name, uint64_t number) {
    add_attribute(tables, entry, name, DW_FORM_udata)->number = number;
}

void add_signed(DebugTables *tables, Entry *entry, unsigned name, int64_t number) {
    add_attribute(tables, entry, name, DW_FORM_sdata)->number = (uint64_t)number;
}

// A string no longer than its offset would be stands in the entry itself.
void add_string(DebugTables *tables, Entry *entry, unsigned name, String text) {
    text = string_split(&text, '\0');
    if (text.length < DWARF_ADDRESS_SIZE) {
        add_attribute(tables, entry, name, DW_FORM_string)->bytes = text;
        return;
    }
    uint32_t *offset = string_map_slot(tables->arena, &tables->string_offsets, text);
    if (!*offset) {
        *offset = tables->strings.bytes.count + 1;
        buffer_append_terminated(&tables->strings.bytes, text);
    }
    add_attribute(tables, entry, name, DW_FORM_strp)->number = *offset - 1;
}

void add_reference(DebugTables *tables, Entry *entry, unsigned name, const Entry *target) {
    if (target) add_attribute(tables, entry, name, DW_FORM_ref4)->target = target;
}

void add_address(DebugTables *tables, Entry *entry, unsigned name, unsigned form, StreamValue value) {
    add_attribute(tables, entry, name, form)->address = arena_copy(tables->arena, &value, sizeof value);
}

void add_expression(DebugTables *tables, Entry *entry, unsigned name, String bytes, StreamValue address) {
    EntryAttribute *attribute = add_attribute(tables, entry, name, DW_FORM_exprloc);
    attribute->bytes = string_copy(tables->arena, bytes);
    if (address.symbol) attribute->address = arena_copy(tables->arena, &address, sizeof address);
}

void append_absolute_range(DebugTables *tables, DebugBytes *list, StreamValue start, StreamValue end) {
    if (tables->writer->version >= 5)
        buffer_append_byte(&list->bytes, list == &tables->ranges ? DW_RLE_start_end : DW_LLE_start_end);
    append_debug_address(list, start);
    append_debug_address(list, end);
}

static void set_list_base(DebugTables *tables, DebugBytes *list, StreamValue base) {
    if (tables->writer->version >= 5)
        buffer_append_byte(&list->bytes, list == &tables->ranges ? DW_RLE_base_address : DW_LLE_base_address);
    else
        buffer_append_little_endian(&list->bytes, UINT32_MAX, DWARF_ADDRESS_SIZE);
    append_debug_address(list, list->base = base);
}

bool append_list_range(DebugTables *tables, DebugBytes *list, StreamValue start, StreamValue end) {
    if (start.symbol == end.symbol && start.addend >= end.addend) return false;
    if (start.symbol != end.symbol) {
        append_absolute_range(tables, list, start, end);
        return true;
    }
    if (!list->base.symbol) set_list_base(tables, list, start);
    uint64_t first = (uint64_t)(start.addend - list->base.addend);
    uint64_t last = (uint64_t)(end.addend - list->base.addend);
    if (tables->writer->version < 5) {
        buffer_append_little_endian(&list->bytes, last << 32 | first, 2 * DWARF_ADDRESS_SIZE);
        return true;
    }
    buffer_append_byte(&list->bytes, DW_LIST_offset_pair);
    buffer_append_uleb128(&list->bytes, first);
    buffer_append_uleb128(&list->bytes, last);
    return true;
}

void end_list(DebugTables *tables, DebugBytes *list) {
    list->base = (StreamValue){0};
    buffer_append_little_endian(&list->bytes, 0, tables->writer->version >= 5 ? 1 : 2 * DWARF_ADDRESS_SIZE);
}

static uint32_t abbreviation_code(DebugTables *tables, const Entry *entry, Buffer *shape) {
    shape->count = 0;
    buffer_append_uleb128(shape, entry->tag);
    buffer_append_byte(shape, entry->first_child != NULL);
    for (const EntryAttribute *attribute = entry->first_attribute; attribute; attribute = attribute->next) {
        buffer_append_uleb128(shape, attribute->name);
        buffer_append_uleb128(shape, attribute->form);
    }
    buffer_append_little_endian(shape, 0, 2);
    uint32_t code = string_map_get(&tables->abbreviation_codes, buffer_string(shape));
    if (code) return code;
    code = tables->abbreviation_codes.count + 1;
    *string_map_slot(tables->arena, &tables->abbreviation_codes, string_copy(tables->arena, buffer_string(shape))) =
        code;
    buffer_append_uleb128(&tables->abbreviations.bytes, code);
    buffer_append_string(&tables->abbreviations.bytes, buffer_string(shape));
    return code;
}

typedef struct {
    uint32_t offset;
    const Entry *target;
} Reference;

typedef VECTOR(Reference) References;

static void write_attribute(DebugTables *tables, const EntryAttribute *attribute, References *references) {
    DebugBytes *out = &tables->information;
    switch (attribute->form) {
    case DW_FORM_flag_present: break;
    case DW_FORM_udata: buffer_append_uleb128(&out->bytes, attribute->number); break;
    case DW_FORM_sdata: buffer_append_sleb128(&out->bytes, (int64_t)attribute->number); break;
    case DW_FORM_string: buffer_append_terminated(&out->bytes, attribute->bytes); break;
    case DW_FORM_strp:
        append_debug_address(out, (StreamValue){tables->strings.start.symbol,
                                                .addend = tables->strings.start.addend + (int64_t)attribute->number});
        break;
    case DW_FORM_ref4:
        vector_push(tables->arena, references, (Reference){out->bytes.count, attribute->target});
        buffer_append_little_endian(&out->bytes, 0, 4);
        break;
    case DW_FORM_exprloc:
        buffer_append_uleb128(&out->bytes, attribute->bytes.length);
        if (attribute->address)
            vector_push(tables->arena, &out->addresses, (DebugAddress){out->bytes.count + 1, *attribute->address});
        buffer_append_string(&out->bytes, attribute->bytes);
        break;
    default: append_debug_address(out, *attribute->address);
    }
}

static void write_unit_header(DebugTables *tables) {
    DebugBytes *out = &tables->information;
    buffer_append_little_endian(&out->bytes, tables->writer->version, 2);
    if (tables->writer->version >= 5) buffer_append(&out->bytes, (char[]){DW_UT_compile, DWARF_ADDRESS_SIZE}, 2);
    append_debug_address(out, tables->abbreviations.start);
    if (tables->writer->version < 5) buffer_append_byte(&out->bytes, DWARF_ADDRESS_SIZE);
}

void write_unit(DebugTables *tables, Entry *root) {
    Buffer *out = &tables->information.bytes;
    Buffer shape = {.arena = tables->arena};
    References references = {0};
    uint32_t unit = out->count;
    uint32_t start = dwarf_begin_length(out);
    write_unit_header(tables);
    for (Entry *entry = root; entry;) {
        entry->offset = out->count - unit;
        buffer_append_uleb128(out, abbreviation_code(tables, entry, &shape));
        for (const EntryAttribute *attribute = entry->first_attribute; attribute; attribute = attribute->next)
            write_attribute(tables, attribute, &references);
        if (entry->first_child) {
            entry = entry->first_child;
            continue;
        }
        for (; entry->parent && !entry->sibling; entry = entry->parent) buffer_append_byte(out, 0);
        entry = entry->sibling;
    }
    dwarf_end_length(out, start);
    FOR_EACH(reference, &references) dwarf_store_word(out, reference->offset, reference->target->offset);
}

static void write_table(DebugTables *tables, const DebugBytes *table) {
    Stream *stream = &tables->writer->emitter->stream;
    stream_section(stream, debug_section(tables->writer, section_name(tables, table)));
    uint32_t written = 0;
    FOR_EACH(address, &table->addresses) {
        stream_bytes(stream, (String){table->bytes.items + written, address->offset - written});
        stream_value(stream, address->value, DWARF_ADDRESS_SIZE);
        written = address->offset + DWARF_ADDRESS_SIZE;
    }
    stream_bytes(stream, string_drop(buffer_string(&table->bytes), written));
}

void write_debug_tables(DebugTables *tables) {
    buffer_append_byte(&tables->abbreviations.bytes, 0);
    if (tables->writer->version >= 5) {
        dwarf_end_length(&tables->ranges.bytes, 4);
        dwarf_end_length(&tables->locations.bytes, 4);
    }
    DebugBytes *const all[] = ALL_TABLES(tables);
    for (size_t index = 0; index < COUNT_OF(all); index++) write_table(tables, all[index]);
}

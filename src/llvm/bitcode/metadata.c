// Reads metadata. Nodes name later ones freely, so a block's records are first gathered and numbered, then defined.
#include "ir/debug_info.h"
#include "llvm/bitcode/reader.h"

enum { MOST_KINDS = 1 << 16 };

void read_metadata_kinds(Bitcode *file, Input *input, uint64_t block) {
    Arena *arena = &input->module->arena;
    Record record;
    for (Cursor cursor = enter_block(&file->stream, input->scratch, BLOCK_METADATA_KINDS, block);
         next_record(&cursor, &record);) {
        uint64_t number = take_field(&record);
        if (number >= MOST_KINDS) fail_malformed("a kind of metadata has an impossible number");
        if (number >= file->kinds.count) vector_resize(arena, &file->kinds, number + 1);
        String name = take_string(&record, fields_left(&record), arena);
        file->kinds.items[number] = (KindEntry){name, attachment_named(name)};
    }
}

static inline const KindEntry *take_kind(const Bitcode *file, Record *record) {
    uint64_t number = take_field(record);
    if (number >= file->kinds.count || !file->kinds.items[number].name.length)
        fail_malformed("a kind of metadata is not defined");
    return &file->kinds.items[number];
}

// The record holds their count and where their characters start; the blob has their lengths, then the characters.
static void read_strings(const Scope *scope, Record *record, Metadata first) {
    Importer *importer = scope->importer;
    uint64_t count = take_field(record);
    uint64_t start = take_field(record);
    if (start > record->blob.length) fail_malformed("metadata strings lie outside their blob");
    uint64_t *lengths = NEW_UNINITIALIZED(importer->scratch, uint64_t, count);
    read_packed_numbers((String){record->blob.data, start}, lengths, count);
    String rest = string_drop(record->blob, start);
    for (uint32_t index = 0; index < count; index++) {
        if (lengths[index] > rest.length) fail_malformed("metadata strings lie outside their blob");
        MetadataNode node = {METADATA_STRING, .string = {rest.data, lengths[index]}};
        define_metadata(importer->module, (Metadata){first.index + index}, &node, NULL);
        rest = string_drop(rest, lengths[index]);
    }
}

static void read_string(Importer *importer, Record *record, Metadata name) {
    Interned string = intern_string(importer->module, take_string(record, record->count, importer->scratch));
    define_metadata(importer->module, name,
                    &(MetadataNode){METADATA_STRING, .string = interned_string(importer->module, string)}, NULL);
}

static void read_value(const Scope *scope, Record *record, MetadataEntry *entry) {
    Importer *importer = scope->importer;
    Type type = type_numbered(scope->file, take_field(record));
    uint64_t number = take_field(record);
    if (importer->function->symbol && number >= scope->file->values.count) {
        *entry = (MetadataEntry){.type = type, .value_number = (uint32_t)number};
        return;
    }
    // Through the pool, so that a body gains no constants from its metadata.
    Value constant = importer->function->symbol ? scope->file->values.items[number] : value_numbered(scope, number);
    MetadataNode node = constant_metadata(importer->module->pool, constant);
    define_metadata(importer->module, entry->node, &node, NULL);
}

static DebugKind debug_kind_of(uint32_t code) {
    for (DebugKind kind = DI_BEFORE_FIRST + 1; kind < DI_AFTER_LAST; kind++)
        if (debug_schema(kind).fields->record == code) return kind;
    fail_input("the debug node of metadata record %u is not supported", code);
}

static uint64_t read_debug_field(const Scope *scope, DebugKind kind, const Record *record, uint32_t position) {
    const DebugField *field = &debug_schema(kind).fields[position];
    uint64_t header = field_at(record, 0);
    uint64_t number = position < record->count ? record->fields[position] : field->absent;
    if (kind == DI_LOCATION && position == DI_LOCATION_SCOPE) number++;
    if (format_is_node(field->format)) return optional_metadata(scope, number).index;
    if (field->format == FORMAT_SIZE && (header & (kind == DI_COMPOSITE_TYPE ? 4 : 2))) // sizes are then nodes
        return metadata_integer(scope->importer->module, optional_metadata(scope, number), 0);
    if (kind == DI_ENUMERATOR && position == DI_ENUMERATOR_VALUE) {
        uint64_t width = field_at(record, DI_ENUMERATOR_WIDTH);
        bool extends = !(header & 2) && width && width < 64;
        return extends ? (uint64_t)sign_extend(decode_signed(number), (unsigned)width) : decode_signed(number);
    }
    return field->format == FORMAT_HEADER_BIT ? header >> 1 & 1 : field->format == FORMAT_IGNORED ? 0 : number;
}

static void read_node(const Scope *scope, Record *record, Metadata name) {
    uint64_t room[MOST_DEBUG_FIELDS];
    uint64_t *fields =
        record->count > MOST_DEBUG_FIELDS ? NEW_UNINITIALIZED(scope->importer->scratch, uint64_t, record->count) : room;
    MetadataNode node = {METADATA_TUPLE, record->code == METADATA_CODE_DISTINCT_TUPLE, record->count};
    if (record->code == METADATA_CODE_TUPLE || record->code == METADATA_CODE_DISTINCT_TUPLE) {
        for (uint32_t position = 0; position < node.count; position++)
            fields[position] = optional_metadata(scope, record->fields[position]).index;
    } else {
        node.kind = (uint8_t)debug_kind_of(record->code);
        node.is_distinct = take_field(record) & 1;
        if (node.kind != DI_EXPRESSION) node.count = debug_schema(node.kind).count;
        fields[0] = 0;
        for (uint32_t position = 1; position < node.count; position++)
            fields[position] = node.kind == DI_EXPRESSION ? record->fields[position]
                                                          : read_debug_field(scope, node.kind, record, position);
    }
    define_metadata(scope->importer->module, name, &node, fields);
}

static uint32_t entries_made_by(const Record *record) {
    switch (record->code) {
    case METADATA_CODE_STRINGS:
        if (field_at(record, 0) > record->blob.length * 2) fail_malformed("metadata strings lie outside their blob");
        return (uint32_t)field_at(record, 0);
    case METADATA_CODE_NAME:
    case METADATA_CODE_KIND:
    case METADATA_CODE_NAMED_LIST:
    case METADATA_CODE_GLOBAL_ATTACHMENT:
    case METADATA_CODE_INDEX_OFFSET:
    case METADATA_CODE_INDEX: return 0;
    default: return 1;
    }
}

static void read_symbol_attachments(const Scope *scope, Record *record, Symbol *symbol) {
    Importer *importer = scope->importer;
    while (fields_left(record)) {
        String kind = take_kind(scope->file, record)->name;
        Metadata node = metadata_numbered(scope, take_field(record));
        symbol->attachments = with_attachment(importer->module, importer->scratch, symbol->attachments, kind, node);
    }
}

typedef VECTOR(Record) RecordVector;

static void read_module_uses(const Scope *scope, const RecordVector *records, Input *input, Symbol *globals) {
    String name = STRING("");
    FOR_EACH(record, records) {
        if (record->code == METADATA_CODE_NAME) name = take_string(record, record->count, input->scratch);
        if (record->code == METADATA_CODE_NAMED_LIST) {
            if (!name.length) fail_malformed("named metadata has no name");
            named_metadata(input->module, name);
            while (fields_left(record))
                import_named_metadata(input, name, metadata_numbered(scope, take_field(record)));
        }
        if (record->code != METADATA_CODE_GLOBAL_ATTACHMENT) continue;
        uint64_t number = take_field(record);
        if (number >= scope->file->sources.count) fail_malformed("metadata is attached to no global");
        read_symbol_attachments(scope, record, &globals[number]);
    }
}

void read_metadata(Scope *scope, uint64_t block, Input *input, Symbol *globals) {
    Importer *importer = scope->importer;
    RecordVector records = {0};
    uint64_t count = 0;
    Record next;
    for (Cursor cursor = enter_block(&scope->file->stream, importer->scratch, BLOCK_METADATA, block);
         next_record(&cursor, &next);) {
        count += entries_made_by(&next);
        if (next.code != METADATA_CODE_INDEX)
            vector_push(importer->scratch, &records, copy_record(&next, importer->scratch));
    }
    if (count >> 28) fail_memory();
    uint32_t place = scope->metadata.count;
    Metadata first = reserve_metadata(importer->module, (uint32_t)count);
    for (uint32_t index = 0; index < count; index++)
        vector_push(importer->scratch, &scope->metadata, (MetadataEntry){{first.index + index}});
    FOR_EACH(record, &records) {
        if (!entries_made_by(record)) continue;
        MetadataEntry *entry = &scope->metadata.items[place];
        place += entries_made_by(record);
        if (record->code == METADATA_CODE_STRINGS)
            read_strings(scope, record, entry->node);
        else if (record->code == METADATA_CODE_STRING)
            read_string(importer, record, entry->node);
        else if (record->code == METADATA_CODE_VALUE)
            read_value(scope, record, entry);
        else if (record->code != METADATA_CODE_ARGUMENT_LIST) // a variable that several values make up is lost
            read_node(scope, record, entry->node);
    }
    if (input) read_module_uses(scope, &records, input, globals);
}

void read_attachments(Scope *scope, uint64_t block, const ValueVector *instructions) {
    Importer *importer = scope->importer;
    Record record;
    for (Cursor cursor = enter_block(&scope->file->stream, importer->scratch, BLOCK_ATTACHMENTS, block);
         next_record(&cursor, &record);) {
        if (record.code != METADATA_CODE_ATTACHMENT) continue;
        if (record.count % 2 == 0) {
            importer->function->symbol->attachments = (Interned){0};
            read_symbol_attachments(scope, &record, importer->function->symbol);
            continue;
        }
        uint64_t number = take_field(&record);
        if (number >= instructions->count) fail_malformed("metadata is attached to no instruction");
        while (fields_left(&record)) {
            AttachmentKind kind = take_kind(scope->file, &record)->kind;
            import_attachment(importer, instructions->items[number], kind,
                              metadata_numbered(scope, take_field(&record)));
        }
    }
}

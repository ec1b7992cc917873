// Reads a bitcode file's module: its header, its globals, and the blocks that they depend on.
#include "llvm/bitcode/reader.h"

enum { NEWEST_LLVM = 22 };

#define WRAPPER_MAGIC STRING("\xde\xc0\x17\x0b")

typedef struct {
    Record record;
    uint32_t offset; // in the file, in bytes
} PlacedRecord;

typedef struct {
    Input *input;
    Bitcode *file;
    Scope scope;
    String names; // the string table
    VECTOR(Record) blocks;
    VECTOR(PlacedRecord) globals;
    VECTOR(String) sections;
    VECTOR(const Comdat *) comdats;
} ModuleReader;

bool is_bitcode(String contents) {
    return string_starts_with(contents, BITCODE_MAGIC) || string_starts_with(contents, WRAPPER_MAGIC);
}

static uint64_t wrapper_field(String contents, size_t position) {
    if (contents.length < (position + 1) * 4) fail_input("the bitcode is cut short");
    uint64_t number = 0;
    for (size_t byte = 4; byte--;) number = number << 8 | (uint8_t)contents.data[position * 4 + byte];
    return number;
}

// Apple's tools put a header with an offset and a size around the stream.
static String unwrap(String contents) {
    if (!string_starts_with(contents, WRAPPER_MAGIC)) return contents;
    uint64_t start = wrapper_field(contents, 2);
    uint64_t size = wrapper_field(contents, 3);
    if (start + size > contents.length) fail_input("the bitcode is cut short");
    contents = (String){contents.data + start, size};
    if (!string_starts_with(contents, BITCODE_MAGIC)) fail_malformed("its wrapper holds something else");
    return contents;
}

static void check_producer(ModuleReader *reader, uint64_t block) {
    Arena *scratch = reader->input->scratch;
    Record record;
    for (Cursor cursor = enter_block(&reader->file->stream, scratch, BLOCK_IDENTIFICATION, block);
         next_record(&cursor, &record);) {
        if (record.code == IDENTIFICATION_EPOCH && take_field(&record))
            fail_input("this bitcode is of a later epoch than that of LLVM %d", NEWEST_LLVM);
        if (record.code != IDENTIFICATION_PRODUCER) continue;
        String producer = take_string(&record, record.count, scratch);
        if (!string_starts_with(producer, STRING("LLVM"))) continue;
        unsigned version = 0;
        for (const char *digit = producer.data + strlen("LLVM"); *digit >= '0' && *digit <= '9' && version < 1000;
             digit++)
            version = version * 10 + (unsigned)(*digit - '0');
        if (version > NEWEST_LLVM)
            fail_input("this bitcode is from LLVM %u, and Thimble reads that of LLVM 14 to %d", version, NEWEST_LLVM);
    }
}

// Returns where the module's block is. Padding may follow the last block.
static uint64_t read_top_level(ModuleReader *reader) {
    Arena *scratch = reader->input->scratch;
    Cursor cursor = top_level_cursor(&reader->file->stream, scratch);
    uint64_t module = 0;
    for (Record entry; cursor.position + 64 < cursor.end && next_entry(&cursor, &entry);) {
        if (!entry.block) fail_malformed("a record lies outside all blocks");
        if (entry.code == BLOCK_IDENTIFICATION) check_producer(reader, entry.block);
        if (entry.code == BLOCK_MODULE && module) fail_input("bitcode that holds several modules is not supported");
        if (entry.code == BLOCK_MODULE) module = entry.block;
        if (entry.code != BLOCK_STRINGS) continue;
        for (Cursor strings = enter_block(&reader->file->stream, scratch, BLOCK_STRINGS, entry.block);
             next_record(&strings, &entry);)
            if (entry.code == STRINGS_BLOB) reader->names = entry.blob;
    }
    if (!module) fail_input("the bitcode is cut short, or holds no module");
    return module;
}

static String name_of(const ModuleReader *reader, const Record *record) {
    uint64_t start = field_at(record, GLOBAL_NAME_START);
    uint64_t length = field_at(record, GLOBAL_NAME_LENGTH);
    if (!length) return STRING("");
    if (!reader->names.data) fail_input("the bitcode is cut short: it has no string table");
    if (start > reader->names.length || length > reader->names.length - start)
        fail_malformed("a name lies outside the string table");
    return (String){reader->names.data + start, length};
}

// A field of an enumeration whose last value is `limit`.
static unsigned bounded_field(const Record *record, uint32_t position, unsigned limit) {
    if (field_at(record, position) > limit) fail_malformed("a global has an unknown property");
    return (unsigned)field_at(record, position);
}

static void read_header(ModuleReader *reader, uint64_t block) {
    Input *input = reader->input;
    Arena *scratch = input->scratch;
    String triple = {0}, layout = {0};
    VECTOR(Record) comdats = {0};
    Record record;
    for (Cursor cursor = enter_block(&reader->file->stream, scratch, BLOCK_MODULE, block);
         next_entry(&cursor, &record);) {
        if (record.block) {
            if (record.code == BLOCK_INFO) read_block_info(&reader->file->stream, &input->module->arena, record.block);
            vector_push(scratch, &reader->blocks, record);
            continue;
        }
        switch (record.code) {
        case MODULE_VERSION:
            if (take_field(&record) != STRING_TABLE_VERSION)
                fail_input("this bitcode's version is not that of LLVM 14 to %d", NEWEST_LLVM);
            break;
        case MODULE_TRIPLE: triple = take_string(&record, record.count, scratch); break;
        case MODULE_DATA_LAYOUT: layout = take_string(&record, record.count, scratch); break;
        case MODULE_ASSEMBLY: import_module_assembly(input, take_string(&record, record.count, scratch)); break;
        case MODULE_SECTION_NAME:
            vector_push(scratch, &reader->sections, take_string(&record, record.count, scratch));
            break;
        case MODULE_SOURCE_FILENAME: import_source_name(input, take_string(&record, record.count, scratch)); break;
        case MODULE_COMDAT: vector_push(scratch, &comdats, copy_record(&record, scratch)); break;
        case MODULE_VARIABLE:
        case MODULE_FUNCTION:
        case MODULE_ALIAS:
        case MODULE_IFUNC:
            vector_push(scratch, &reader->globals,
                        (PlacedRecord){copy_record(&record, scratch), *cursor.reported_offset});
            break;
        default: break;
        }
    }
    import_target(input, triple, layout);
    FOR_EACH(comdat, &comdats) {
        unsigned kind = MAX(bounded_field(comdat, 2, COMDAT_SAME_SIZE + 1), 1U) - 1;
        vector_push(scratch, &reader->comdats, import_comdat(input, name_of(reader, comdat), kind));
    }
}

// 0 if the module has none.
static uint64_t find_block(const ModuleReader *reader, BlockKind kind) {
    FOR_EACH(block, &reader->blocks)
        if (block->code == kind) return block->block;
    return 0;
}

static void read_bundle_tags(const ModuleReader *reader, uint64_t block) {
    Arena *arena = &reader->input->module->arena;
    Record record;
    for (Cursor cursor = enter_block(&reader->file->stream, reader->input->scratch, BLOCK_BUNDLE_TAGS, block);
         next_record(&cursor, &record);)
        vector_push(arena, &reader->file->bundle_tags, take_string(&record, record.count, arena));
}

static Linkage read_linkage(uint64_t code) {
    for (Linkage linkage = LINKAGE_EXTERNAL; linkage <= LINKAGE_PRIVATE; linkage++)
        if (LINKAGE_CODES[linkage] == code) return linkage;
    fail_malformed("an unknown linkage");
}

static void read_object(const ModuleReader *reader, const Record *record, ObjectFields fields, Symbol *model) {
    model->alignment = UINT64_C(1) << bounded_field(record, fields.alignment, 33) >> 1;
    unsigned section = bounded_field(record, fields.section, reader->sections.count);
    unsigned comdat = bounded_field(record, fields.comdat, reader->comdats.count);
    if (section) model->section = reader->sections.items[section - 1];
    if (comdat) model->comdat = reader->comdats.items[comdat - 1];
    model->visibility = bounded_field(record, fields.visibility, VISIBILITY_PROTECTED);
    model->address_significance = bounded_field(record, fields.unnamed, ADDRESS_LOCAL_UNNAMED);
    model->dll_storage = bounded_field(record, fields.dll_storage, DLL_EXPORT);
    model->is_dso_local = field_at(record, fields.dso_local);
}

static void read_variable(const ModuleReader *reader, const Record *record, Symbol *model) {
    uint64_t flags = field_at(record, VARIABLE_FLAGS);
    if (!(flags & VARIABLE_HAS_TYPE)) fail_malformed("a variable does not give its type");
    if (field_at(record, VARIABLE_SANITIZER)) fail_input("a sanitizer's mark on a variable is not supported");
    model->kind = SYMBOL_VARIABLE;
    model->value_type = type_numbered(reader->file, field_at(record, GLOBAL_TYPE));
    model->is_constant = flags & 1;
    model->address_space = type_address_space(import_pointer_type(flags >> 2));
    model->is_definition = field_at(record, VARIABLE_INITIALIZER);
    model->thread_local_model = bounded_field(record, VARIABLE_THREAD_LOCAL, TLS_LOCAL_EXEC);
    model->is_externally_initialized = field_at(record, VARIABLE_EXTERNALLY_INITIALIZED);
    read_object(reader, record, VARIABLE_FIELDS, model);
}

static const Signature *read_signature(const ModuleReader *reader, uint64_t type_number, uint64_t convention,
                                       uint64_t attributes) {
    const FunctionType *type = function_type_numbered(reader->file, type_number);
    Importer *importer = reader->scope.importer;
    const AttributeList *list = attribute_list_numbered(reader->file, attributes);
    return interned_data(importer->module, import_signature(importer, convention, type, list, NULL, type->count));
}

static void read_function(const ModuleReader *reader, const Record *record, Symbol *model) {
    if (field_at(record, PROCEDURE_COLLECTOR)) fail_input("'gc' is not supported");
    if (field_at(record, PROCEDURE_PROLOGUE)) fail_input("'prologue' is not supported");
    if (field_at(record, PROCEDURE_PREFIX)) fail_input("'prefix' is not supported");
    model->signature = read_signature(reader, field_at(record, GLOBAL_TYPE), field_at(record, PROCEDURE_CONVENTION),
                                      field_at(record, PROCEDURE_ATTRIBUTES));
    model->is_definition = !field_at(record, PROCEDURE_IS_DECLARATION);
    model->address_space = type_address_space(import_pointer_type(field_at(record, PROCEDURE_ADDRESS_SPACE)));
    read_object(reader, record, PROCEDURE_FIELDS, model);
}

static void read_alias(const ModuleReader *reader, const Record *record, Symbol *model) {
    const AnyType *type = type_entry(reader->file, field_at(record, GLOBAL_TYPE));
    model->kind = record->code == MODULE_ALIAS ? SYMBOL_ALIAS : SYMBOL_IFUNC;
    model->is_definition = true;
    model->value_type = type->type;
    if (type->function) model->signature = read_signature(reader, field_at(record, GLOBAL_TYPE), CONVENTION_C, 0);
    model->address_space = type_address_space(import_pointer_type(field_at(record, ALIAS_ADDRESS_SPACE)));
    model->visibility = bounded_field(record, ALIAS_VISIBILITY, VISIBILITY_PROTECTED);
    model->is_dso_local = field_at(record, model->kind == SYMBOL_ALIAS ? ALIAS_DSO_LOCAL : IFUNC_DSO_LOCAL);
    if (model->kind == SYMBOL_IFUNC) return;
    model->dll_storage = bounded_field(record, ALIAS_DLL_STORAGE, DLL_EXPORT);
    model->thread_local_model = bounded_field(record, ALIAS_THREAD_LOCAL, TLS_LOCAL_EXEC);
    model->address_significance = bounded_field(record, ALIAS_UNNAMED, ADDRESS_LOCAL_UNNAMED);
}

// The functions' blocks come in the order of their definitions.
static BodySource *next_body(const ModuleReader *reader, uint32_t *next_block) {
    while (*next_block < reader->blocks.count) {
        const Record *block = &reader->blocks.items[(*next_block)++];
        if (block->code == BLOCK_FUNCTION)
            return arena_copy(&reader->input->module->arena, &(BodySource){reader->input, block->block},
                              sizeof(BodySource));
    }
    fail_malformed("a function has no body");
}

static Symbol *declare_globals(ModuleReader *reader) {
    Input *input = reader->input;
    Symbol *models = NEW_UNINITIALIZED(input->scratch, Symbol, reader->globals.count);
    uint32_t next_block = 0;
    for (uint32_t number = 0; number < reader->globals.count; number++) {
        const Record *record = &reader->globals.items[number].record;
        Symbol *model = &models[number];
        current_activity()->position.column = reader->globals.items[number].offset;
        *model = (Symbol){name_of(reader, record), .linkage = read_linkage(field_at(record, GLOBAL_LINKAGE)),
                          .position = current_activity()->position};
        (record->code == MODULE_VARIABLE   ? read_variable
         : record->code == MODULE_FUNCTION ? read_function
                                           : read_alias)(reader, record, model);
        if (model->kind == SYMBOL_FUNCTION && model->is_definition) model->source = next_body(reader, &next_block);
        vector_push(&input->module->arena, &reader->file->sources, model->source);
        vector_push(input->scratch, &reader->scope.values,
                    global_constant(input->module->pool, declare_global(input, model), 0));
    }
    return models;
}

static void define_globals(ModuleReader *reader, Symbol *models) {
    Module *module = reader->input->module;
    const Scope *scope = &reader->scope;
    for (uint32_t number = 0; number < reader->globals.count; number++) {
        const Record *record = &reader->globals.items[number].record;
        Symbol *model = &models[number];
        const FunctionAttributes *attributes = NULL;
        current_activity()->position = model->position;
        if (model->kind == SYMBOL_FUNCTION) {
            uint64_t personality = field_at(record, PROCEDURE_PERSONALITY);
            if (personality) model->personality = personality_symbol(module, value_numbered(scope, personality - 1));
            attributes = &model->signature->attributes;
        } else if (model->kind != SYMBOL_VARIABLE) {
            model->initializer = (Initializer){module->pool, value_numbered(scope, field_at(record, ALIAS_TARGET))};
        } else if (model->is_definition) {
            model->initializer =
                (Initializer){module->pool, value_numbered(scope, field_at(record, VARIABLE_INITIALIZER) - 1)};
            attributes = &attribute_list_numbered(reader->file, field_at(record, VARIABLE_ATTRIBUTES))->function;
        }
        define_global(reader->input, global_symbol(module->pool, scope->values.items[number]), model, attributes);
    }
}

void read_bitcode_module(Input *input) {
    Arena *arena = &input->module->arena;
    Bitcode *file = input->reader = NEW(arena, Bitcode);
    input->read_body = read_bitcode_body;
    file->stream.bytes = unwrap(input->contents);
    Importer importer = make_importer(input, input->module->pool, input->scratch);
    ModuleReader reader = {input, file, {file, &importer}};
    read_header(&reader, read_top_level(&reader));
    FOR_EACH(block, &reader.blocks) {
        if (block->code == BLOCK_TYPES && !file->types.count) read_types(file, input, block->block);
        if (block->code == BLOCK_METADATA_KINDS) read_metadata_kinds(file, input, block->block);
        if (block->code == BLOCK_BUNDLE_TAGS) read_bundle_tags(&reader, block->block);
    }
    read_attributes(file, input, find_block(&reader, BLOCK_ATTRIBUTE_GROUPS),
                    find_block(&reader, BLOCK_ATTRIBUTE_LISTS));
    Symbol *models = declare_globals(&reader);
    FOR_EACH(block, &reader.blocks)
        if (block->code == BLOCK_CONSTANTS) read_constants(&reader.scope, block->block);
    FOR_EACH(block, &reader.blocks)
        if (block->code == BLOCK_METADATA) read_metadata(&reader.scope, block->block, input, models);
    define_globals(&reader, models);
    file->values = reader.scope.values;
    file->values.items = arena_copy(arena, file->values.items, file->values.count * sizeof(Value));
    file->metadata = reader.scope.metadata;
    file->metadata.items = arena_copy(arena, file->metadata.items, file->metadata.count * sizeof(MetadataEntry));
}

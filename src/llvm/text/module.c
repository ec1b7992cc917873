// Finds the top-level entities of IR text, and parses them kind by kind.
#include "llvm/text/parser.h"

// In the order in which they are parsed.
typedef enum {
    ENTITY_HEADER,
    ENTITY_TYPE,
    ENTITY_ATTRIBUTES,
    ENTITY_COMDAT,
    ENTITY_GLOBAL,
    ENTITY_NODE,
    ENTITY_NAMED_METADATA,
    ENTITY_IGNORED, // summaries and orders of uses
    ENTITY_NONE
} EntityKind;

typedef struct {
    Mark start;
    const char *end;          // where the next one starts
    const char *last_bracket; // where its last token opens, if that is a group in brackets
} Entity;

typedef struct {
    Parser parser;
    Input *input;
    VECTOR(Entity) entities[ENTITY_NONE];
    VECTOR(TextGlobal) globals;
    String triple, layout;
    Buffer assembly;
    Mark layout_place;
} ModuleReader;

// The kind of entity that starts with `token`, given the token after it.
static EntityKind entity_started_by(const Token *token, const Token *next) {
    if (token->kind == TOKEN_WORD) {
        String word = token->text;
        if (string_is(word, "define") || string_is(word, "declare")) return ENTITY_GLOBAL;
        if (string_is(word, "attributes")) return ENTITY_ATTRIBUTES;
        if (string_is(word, "module") || string_is(word, "source_filename") ||
            (string_is(word, "target") && next->kind != '('))
            return ENTITY_HEADER;
        return string_starts_with(word, STRING("uselistorder")) || string_is(word, "deplibs") ? ENTITY_IGNORED
                                                                                              : ENTITY_NONE;
    }
    if (next->kind != '=') return ENTITY_NONE;
    switch (token->kind) {
    case TOKEN_LOCAL: return ENTITY_TYPE;
    case TOKEN_GLOBAL: return ENTITY_GLOBAL;
    case TOKEN_COMDAT: return ENTITY_COMDAT;
    case TOKEN_METADATA: return token->is_number ? ENTITY_NODE : ENTITY_NAMED_METADATA;
    case TOKEN_SUMMARY: return ENTITY_IGNORED;
    default: return ENTITY_NONE;
    }
}

static _Noreturn void reject_first_token(Lexer *lexer, Mark start) {
    return_to(lexer, start);
    fail_expected(lexer, "LLVM IR (C and C++ source goes to 'thimble cc', and assembly to 'thimble as')");
}

static void declare_node(ModuleReader *reader, const Token *name) {
    uint32_t *position = number_slot(&reader->parser.file->nodes, name->number, &reader->input->module->arena);
    if (*position)
        fail_at(position_of(&reader->parser.lexer, name->start), "'!%.*s' is defined twice",
                STRING_ARGUMENTS(name->text));
    *position = reader->entities[ENTITY_NODE].count;
}

static void find_entities(ModuleReader *reader, Mark start) {
    Lexer *lexer = &reader->parser.lexer;
    Entity *entity = NULL;
    for (return_to(lexer, start); lexer->token.kind != TOKEN_END;) {
        Token token = lexer->token;
        bool is_group = entity && (token.kind == '(' || token.kind == '[' || token.kind == '{');
        if (is_group)
            skip_brackets(lexer);
        else
            next_token(lexer);
        EntityKind kind = entity_started_by(&token, &lexer->token);
        if (kind != ENTITY_NONE) {
            vector_push(reader->input->scratch, &reader->entities[kind], (Entity){token.start});
            entity = &vector_last(&reader->entities[kind]);
        }
        if (kind == ENTITY_NODE) declare_node(reader, &token);
        if (!entity) reject_first_token(lexer, token.start);
        entity->end = lexer->token.start.at;
        entity->last_bracket = is_group ? token.start.at : NULL;
    }
}

static void parse_header(ModuleReader *reader) {
    Lexer *lexer = &reader->parser.lexer;
    Arena *scratch = reader->input->scratch;
    if (accept_word(lexer, "module")) {
        expect_word(lexer, "asm");
        String line = expect_string(lexer, scratch);
        buffer_append_string(&reader->assembly, line);
        if (!string_ends_with(line, STRING("\n"))) buffer_append_byte(&reader->assembly, '\n');
    } else if (accept_word(lexer, "target")) {
        bool is_triple = accept_word(lexer, "triple");
        if (!is_triple) expect_word(lexer, "datalayout");
        expect(lexer, '=');
        if (!is_triple) reader->layout_place = lexer->token.start;
        *(is_triple ? &reader->triple : &reader->layout) = expect_string(lexer, scratch);
    } else {
        next_token(lexer);
        expect(lexer, '=');
        import_source_name(reader->input, expect_string(lexer, scratch));
    }
}

// Takes the name that starts an entity, and its `=`.
static Token parse_defined_name(Lexer *lexer) {
    Token name = lexer->token;
    next_token(lexer);
    expect(lexer, '=');
    return name;
}

static void declare_type(ModuleReader *reader) {
    Parser *parser = &reader->parser;
    Arena *arena = &reader->input->module->arena;
    Token name = parse_defined_name(&parser->lexer);
    expect_word(&parser->lexer, "type");
    uint32_t *number = name_slot(&parser->file->type_numbers, &name, arena);
    if (*number) fail_input("the type '%%%.*s' is defined twice", STRING_ARGUMENTS(name.text));
    vector_push(arena, &parser->file->types, (NamedType){name, parser->lexer.token.start});
    *number = parser->file->types.count;
}

static void parse_type_definition(ModuleReader *reader) {
    Parser *parser = &reader->parser;
    NamedType *named =
        &parser->file->types.items[find_name(&parser->file->type_numbers, &parser->lexer.token, parser->scratch) - 1];
    define_named_type(parser, named);
    return_to(&parser->lexer, named->end);
}

// A number that is defined again gains the further attributes.
static void parse_attribute_group(ModuleReader *reader) {
    Parser *parser = &reader->parser;
    Lexer *lexer = &parser->lexer;
    Module *module = reader->input->module;
    next_token(lexer);
    if (lexer->token.kind != TOKEN_HASH || !lexer->token.is_number) fail_expected(lexer, "'#' and a number");
    uint64_t number = lexer->token.number;
    AttributeSet set = attribute_set(module, parser->scratch, true);
    parse_attributes(parser, &set);
    expect(lexer, '=');
    expect(lexer, '{');
    parse_attributes(parser, &set);
    if (!accept(lexer, '}')) fail_expected(lexer, "an attribute or '}'");
    vector_push(&module->arena, &parser->file->groups, set);
    *integer_map_slot(&module->arena, &parser->file->group_numbers, number) = parser->file->groups.count;
}

static void parse_comdat(ModuleReader *reader) {
    Lexer *lexer = &reader->parser.lexer;
    Token name = parse_defined_name(lexer);
    expect_word(lexer, "comdat");
    import_comdat(reader->input, token_text(&name, reader->input->scratch),
                  expect_listed(lexer, WORDS_COMDAT_KIND, "a kind of selection"));
}

static void declare_symbol(ModuleReader *reader) {
    vector_push(reader->input->scratch, &reader->globals, parse_global_start(&reader->parser, reader->input));
}

static void parse_node_definition(ModuleReader *reader) {
    Parser *parser = &reader->parser;
    Metadata name = parse_metadata(parser);
    expect(&parser->lexer, '=');
    define_numbered_node(parser, name);
}

static void parse_named_metadata(ModuleReader *reader) {
    Parser *parser = &reader->parser;
    Token token = parse_defined_name(&parser->lexer);
    String name = token_text(&token, parser->scratch);
    named_metadata(reader->input->module, name);
    expect(&parser->lexer, '!');
    expect(&parser->lexer, '{');
    for (bool is_first = true; list_continues(&parser->lexer, '}', is_first); is_first = false)
        import_named_metadata(reader->input, name, parse_metadata(parser));
}

static void expect_end(const Lexer *lexer, const Entity *entity) {
    if (lexer->token.start.at != entity->end) fail_expected(lexer, "a definition or declaration");
}

// Runs `parse` at the start of each entity of a kind. If it `finishes` them, it must stop at their ends.
static void visit_entities(ModuleReader *reader, EntityKind kind, void (*parse)(ModuleReader *), bool finishes) {
    FOR_EACH(entity, &reader->entities[kind]) {
        return_to(&reader->parser.lexer, entity->start);
        note_position(&reader->parser);
        parse(reader);
        if (finishes) expect_end(&reader->parser.lexer, entity);
    }
}

// A body must know which of its blocks are named elsewhere, so all uses of blockaddress are found beforehand.
static void find_block_addresses(ModuleReader *reader, Mark start) {
    Parser *parser = &reader->parser;
    Lexer *lexer = &parser->lexer;
    Arena *arena = &reader->input->module->arena;
    if (!string_contains(reader->input->contents, STRING("blockaddress"))) return;
    for (return_to(lexer, start); lexer->token.kind != TOKEN_END;) {
        bool is_start = is_word(lexer, "blockaddress");
        next_token(lexer);
        if (!is_start || !accept(lexer, '(') || lexer->token.kind != TOKEN_GLOBAL) continue;
        const Symbol *function = find_global(parser);
        next_token(lexer);
        if (!function || !accept(lexer, ',') || lexer->token.kind != TOKEN_LOCAL) continue;
        StringMap *labels = &parser->file->address_labels;
        uint32_t *label = string_map_slot(arena, labels, block_key(function, &lexer->token, arena));
        if (!*label) *label = labels->count;
    }
}

static void define_symbols(ModuleReader *reader) {
    Lexer *lexer = &reader->parser.lexer;
    TextGlobal *global = reader->globals.items;
    FOR_EACH(entity, &reader->entities[ENTITY_GLOBAL]) {
        current_activity()->position = global->model.position;
        bool has_body = global->model.kind == SYMBOL_FUNCTION && global->model.is_definition;
        parse_global_rest(&reader->parser, reader->input, global++);
        if (has_body) vector_last(&reader->parser.file->bodies).length = (size_t)(entity->end - lexer->token.start.at);
        if (has_body && lexer->token.start.at == entity->last_bracket) continue;
        if (has_body) skip_brackets(lexer);
        expect_end(lexer, entity);
    }
}

void read_text_module(Input *input) {
    String byte_order_mark = STRING("\xef\xbb\xbf");
    const char *text =
        input->contents.data + (string_starts_with(input->contents, byte_order_mark) ? byte_order_mark.length : 0);
    Mark start = {text, text, 1};
    input->reader = NEW(&input->module->arena, TextFile);
    input->read_body = read_text_body;
    Importer importer = make_importer(input, input->module->pool, input->scratch);
    ModuleReader reader = {make_parser(&importer), input, .assembly = {.arena = input->scratch}, .layout_place = start};
    find_entities(&reader, start);
    reader.parser.file->before_nodes.index =
        reserve_metadata(input->module, reader.entities[ENTITY_NODE].count).index - 1;
    visit_entities(&reader, ENTITY_HEADER, parse_header, true);
    current_activity()->position = position_of(&reader.parser.lexer, reader.layout_place);
    import_target(input, reader.triple, reader.layout);
    reader.parser.file->code_address_space = named_address_space(input->module->layout.text, 'P');
    import_module_assembly(input, buffer_string(&reader.assembly));
    visit_entities(&reader, ENTITY_TYPE, declare_type, false);
    visit_entities(&reader, ENTITY_TYPE, parse_type_definition, true);
    visit_entities(&reader, ENTITY_ATTRIBUTES, parse_attribute_group, true);
    visit_entities(&reader, ENTITY_COMDAT, parse_comdat, true);
    visit_entities(&reader, ENTITY_GLOBAL, declare_symbol, false);
    find_block_addresses(&reader, start);
    visit_entities(&reader, ENTITY_NODE, parse_node_definition, true);
    visit_entities(&reader, ENTITY_NAMED_METADATA, parse_named_metadata, true);
    define_symbols(&reader);
}

// Parses metadata: tuples, strings, constants, and debug nodes by the fields that ir/debug_info.def gives them.
#include "llvm/text/parser.h"

enum { SUBPROGRAM_VIRTUALITY = 3, SUBPROGRAM_IS_LOCAL = 4, SUBPROGRAM_IS_DEFINITION = 8, SUBPROGRAM_IS_OPTIMIZED = 16 };

// A node, and room for the fields of any but a long tuple or expression.
typedef struct {
    MetadataNode *node;
    VECTOR(uint64_t) fields;
} Draft;

static Metadata parse_string_node(Parser *parser) {
    Module *module = parser->importer->module;
    const char *written = parser->lexer.token.text.data;
    String string = expect_string(&parser->lexer, parser->scratch);
    if (string.data != written) string = interned_string(module, intern_string(module, string));
    return add_metadata(module, &(MetadataNode){METADATA_STRING, .string = string}, NULL);
}

static Metadata constant_node(const Parser *parser, Value constant) {
    MetadataNode node = constant_metadata(parser->importer->function, constant);
    return add_metadata(parser->importer->module, &node, NULL);
}

// A 64-bit number of either sign. An enumerator of more bits keeps its low ones.
static uint64_t parse_number(Lexer *lexer) {
    uint64_t number = lexer->token.number;
    if (!accept(lexer, TOKEN_INTEGER)) fail_expected(lexer, "a number");
    return number;
}

static bool parse_boolean(Lexer *lexer) {
    if (accept_word(lexer, "true")) return true;
    expect_word(lexer, "false");
    return false;
}

static uint64_t parse_word_or_number(Lexer *lexer, Vocabulary vocabulary) {
    return lexer->token.kind == TOKEN_INTEGER ? parse_number(lexer)
                                              : expect_listed(lexer, vocabulary, "a known DWARF name or a number");
}

static uint64_t parse_field_value(Parser *parser, DebugFormat format) {
    Lexer *lexer = &parser->lexer;
    Module *module = parser->importer->module;
    bool is_number = lexer->token.kind == TOKEN_INTEGER;
    switch (format) {
    case FORMAT_STRING:
        if (lexer->token.text.length || !accept(lexer, TOKEN_STRING)) return parse_string_node(parser).index;
        return 0;
    case FORMAT_BOUND:
        if (is_number)
            return constant_node(parser, integer_constant(parser->importer->function, TYPE_I64, parse_number(lexer)))
                .index;
        return parse_metadata(parser).index;
    case FORMAT_NODE: return parse_metadata(parser).index;
    case FORMAT_SIZE: return is_number ? parse_number(lexer) : metadata_integer(module, parse_metadata(parser), 0);
    case FORMAT_NUMBER:
    case FORMAT_SIGNED: return parse_number(lexer);
    case FORMAT_SUCCESSOR: return parse_number(lexer) + 1;
    case FORMAT_BOOLEAN:
    case FORMAT_HEADER_BIT: return parse_boolean(lexer);
    case FORMAT_IGNORED: next_token(lexer); return 0;
    default: {
        uint64_t number = 0;
        do number |= parse_word_or_number(lexer, vocabulary_of_format(format));
        while (format >= FORMAT_FLAGS && accept(lexer, '|'));
        return number;
    }
    }
}

// Before `spFlags`, its bits were fields of their own.
static bool parse_old_subprogram_field(Lexer *lexer, String name, uint64_t *properties) {
    uint64_t mask = string_is(name, "isLocal")        ? SUBPROGRAM_IS_LOCAL
                    : string_is(name, "isDefinition") ? SUBPROGRAM_IS_DEFINITION
                    : string_is(name, "isOptimized")  ? SUBPROGRAM_IS_OPTIMIZED
                    : string_is(name, "virtuality")   ? SUBPROGRAM_VIRTUALITY
                                                      : 0;
    if (!mask) return false;
    uint64_t bits = mask == SUBPROGRAM_VIRTUALITY ? parse_word_or_number(lexer, WORDS_VIRTUALITY)
                    : parse_boolean(lexer)        ? mask
                                                  : 0;
    *properties = (*properties & ~mask) | (bits & mask);
    return true;
}

// Names are padded with zeros, so one byte rules out nearly every other.
static inline bool has_name(const DebugField *field, String name) {
    return name.length - 1 < sizeof field->name - 1 && field->name[name.length - 1] == name.data[name.length - 1] &&
           !field->name[name.length] && memcmp(field->name, name.data, name.length) == 0;
}

static void parse_debug_fields(Parser *parser, Draft *draft) {
    Lexer *lexer = &parser->lexer;
    DebugSchema schema = debug_schema(draft->node->kind);
    uint64_t *fields = draft->fields.items;
    uint32_t missing = 0;
    for (uint32_t position = 0; position < schema.count; position++) {
        fields[position] = schema.fields[position].absent;
        missing |= (uint32_t)schema.fields[position].is_required << position;
    }
    draft->fields.count = schema.count;
    Mark start = lexer->token.start;
    for (bool is_first = true; list_continues(lexer, ')', is_first); is_first = false) {
        Token label = lexer->token;
        if (accept(lexer, TOKEN_WORD))
            expect(lexer, ':');
        else if (!label.text.length || !accept(lexer, TOKEN_LABEL))
            fail_expected(lexer, "a field's name");
        uint32_t position = 1;
        while (position < schema.count && !has_name(&schema.fields[position], label.text)) position++;
        if (position < schema.count) {
            fields[position] = parse_field_value(parser, schema.fields[position].format);
            missing &= ~(UINT32_C(1) << position);
        } else if (draft->node->kind != DI_SUBPROGRAM ||
                   !parse_old_subprogram_field(lexer, label.text, &fields[DI_SUBPROGRAM_PROPERTIES])) {
            fail_at(position_of(lexer, label.start), "the field '%.*s' of %s is not supported",
                    STRING_ARGUMENTS(label.text), schema.fields[0].name);
        }
    }
    if (missing)
        fail_at(position_of(lexer, start), "%s needs the field '%s'", schema.fields[0].name,
                schema.fields[count_trailing_zeros(missing)].name);
}

static void parse_operations(Parser *parser, Draft *draft) {
    Lexer *lexer = &parser->lexer;
    vector_push(parser->scratch, &draft->fields, 0);
    while (list_continues(lexer, ')', draft->fields.count == 1)) {
        bool is_encoding = lexer->token.kind == TOKEN_WORD && string_starts_with(lexer->token.text, STRING("DW_ATE_"));
        vector_push(parser->scratch, &draft->fields,
                    parse_word_or_number(lexer, is_encoding ? WORDS_ENCODING : WORDS_DWARF_OPERATION));
    }
}

static DebugKind parse_debug_kind(Lexer *lexer) {
    for (DebugKind kind = DI_BEFORE_FIRST + 1; kind < DI_AFTER_LAST; kind++)
        if (has_name(debug_schema(kind).fields, lexer->token.text) && accept(lexer, TOKEN_METADATA)) return kind;
    FAIL_AT_TOKEN(lexer, "the debug node '!%.*s' is not supported", STRING_ARGUMENTS(lexer->token.text));
}

// A tuple after its `!`, or a debug node. With no `name`, it gets a new one.
static Metadata parse_node(Parser *parser, Metadata name, bool is_distinct) {
    Lexer *lexer = &parser->lexer;
    uint64_t room[MOST_DEBUG_FIELDS];
    MetadataNode node = {METADATA_TUPLE, is_distinct};
    Draft draft = {&node, {room, 0, COUNT_OF(room)}};
    enter_nesting(parser);
    if (lexer->token.kind == TOKEN_METADATA) {
        node.kind = (uint8_t)parse_debug_kind(lexer);
        expect(lexer, '(');
        (node.kind == DI_EXPRESSION ? parse_operations : parse_debug_fields)(parser, &draft);
    } else {
        expect(lexer, '{');
        while (list_continues(lexer, '}', !draft.fields.count))
            vector_push(parser->scratch, &draft.fields, parse_metadata(parser).index);
    }
    parser->level--;
    node.count = draft.fields.count;
    if (!name.index) return add_metadata(parser->importer->module, &node, draft.fields.items);
    define_metadata(parser->importer->module, name, &node, draft.fields.items);
    return name;
}

Metadata parse_metadata(Parser *parser) {
    Lexer *lexer = &parser->lexer;
    if (lexer->token.kind == TOKEN_METADATA && lexer->token.is_number) {
        uint32_t position = find_number(&parser->file->nodes, lexer->token.number);
        if (!position) FAIL_AT_TOKEN(lexer, "'!%.*s' is not defined", STRING_ARGUMENTS(lexer->token.text));
        next_token(lexer);
        return (Metadata){parser->file->before_nodes.index + position};
    }
    if (accept(lexer, '!'))
        return lexer->token.kind == TOKEN_STRING ? parse_string_node(parser) : parse_node(parser, NO_METADATA, false);
    if (lexer->token.kind == TOKEN_METADATA) return parse_node(parser, NO_METADATA, false);
    return accept_word(lexer, "null") ? NO_METADATA : constant_node(parser, parse_typed_constant(parser));
}

void define_numbered_node(Parser *parser, Metadata name) {
    bool is_distinct = accept_word(&parser->lexer, "distinct");
    if (parser->lexer.token.kind != TOKEN_METADATA) expect(&parser->lexer, '!');
    parse_node(parser, name, is_distinct);
}

void parse_symbol_attachment(Parser *parser, Symbol *model) {
    String kind = token_text(&parser->lexer.token, parser->scratch);
    next_token(&parser->lexer);
    Metadata node = parse_metadata(parser);
    if (metadata_at(parser->importer->module, node)->kind < METADATA_TUPLE)
        fail_input("only a node can be attached to a global");
    model->attachments = with_attachment(parser->importer->module, parser->scratch, model->attachments, kind, node);
}

Value parse_metadata_argument(Parser *parser) {
    Lexer *lexer = &parser->lexer;
    if (lexer->token.kind != TOKEN_METADATA && lexer->token.kind != '!') return parse_typed_value(parser);
    if (!string_is(lexer->token.text, "DIArgList")) return metadata_argument(parser->importer, parse_metadata(parser));
    // A variable that several values make up is lost.
    next_token(lexer);
    if (lexer->token.kind != '(') expect(lexer, '(');
    skip_brackets(lexer);
    return metadata_argument(parser->importer, NO_METADATA);
}

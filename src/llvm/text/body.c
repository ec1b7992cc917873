// Parses a function's body: its names, blocks, attachments and debug records.
#include "llvm/spell.h"
#include "llvm/text/parser.h"

enum { SHORT_INSTRUCTION = 20 }; // in bytes

static Value parse_local(Parser *parser, Type type) {
    Lexer *lexer = &parser->lexer;
    Importer *importer = parser->importer;
    uint32_t *slot = name_slot(&parser->values, &lexer->token, parser->scratch);
    if (!*slot) {
        *slot = forward_value(importer, type).index;
        vector_push(parser->scratch, &parser->early_uses, (EarlyUse){lexer->token.start, *slot});
    }
    Value value = {*slot};
    if (!SAME(type_of(importer->function, value), type)) {
        Buffer types = {.arena = parser->scratch};
        spell_type(importer->module, type_of(importer->function, value), &types);
        buffer_append_text(&types, ", not ");
        spell_type(importer->module, type, &types);
        FAIL_AT_TOKEN(lexer, "'%%%.*s' has the type %.*s", STRING_ARGUMENTS(lexer->token.text),
                      STRING_ARGUMENTS(buffer_string(&types)));
    }
    next_token(lexer);
    return value;
}

Value parse_value(Parser *parser, Type type) {
    return parser->lexer.token.kind == TOKEN_LOCAL ? parse_local(parser, type) : parse_constant(parser, type);
}

Value parse_typed_value(Parser *parser) {
    return parse_value(parser, parse_value_type(parser));
}

static Label label_named(Parser *parser, const Token *name, bool is_use) {
    uint32_t *slot = name_slot(&parser->labels, name, parser->scratch);
    if (!*slot) {
        *slot = new_labels(parser->importer, 1).index + 1;
        if (is_use) vector_push(parser->scratch, &parser->early_uses, (EarlyUse){name->start, *slot - 1, true});
    }
    return (Label){*slot - 1};
}

Label parse_label_name(Parser *parser) {
    if (parser->lexer.token.kind != TOKEN_LOCAL) fail_expected(&parser->lexer, "a block's name");
    Label label = label_named(parser, &parser->lexer.token, true);
    next_token(&parser->lexer);
    return label;
}

// Whatever has no name takes the next number. Numbers that are given must rise.
static Token settle_name(Parser *parser, Token name, TokenKind kind) {
    if (name.kind != kind || !name.text.length)
        return (Token){kind, true, .number = parser->next_number++, .text = STRING(""), .start = name.start};
    if (!name.is_number) return name;
    if (name.number < parser->next_number || name.number > UINT32_MAX)
        fail_at(position_of(&parser->lexer, name.start), "this number must be %llu or above, and fit in 32 bits",
                (unsigned long long)parser->next_number);
    parser->next_number = name.number + 1;
    return name;
}

void define_value(Parser *parser, Token name, Value value) {
    Importer *importer = parser->importer;
    name = settle_name(parser, name, TOKEN_LOCAL);
    uint32_t *slot = name_slot(&parser->values, &name, parser->scratch);
    if (*slot) {
        if (opcode_of(importer->function, (Value){*slot}) != OP_ERASED)
            fail_at(position_of(&parser->lexer, name.start), "'%%%.*s' is defined twice", STRING_ARGUMENTS(name.text));
        resolve_forward_value(importer, (Value){*slot}, value);
    }
    *slot = value.index;
}

static void parse_block_start(Parser *parser) {
    Importer *importer = parser->importer;
    Token name = settle_name(parser, parser->lexer.token, TOKEN_LABEL);
    note_position(parser);
    accept(&parser->lexer, TOKEN_LABEL);
    Block block = begin_block(importer, label_named(parser, &name, false));
    BasicBlock *record = block_at(importer->function, block);
    if (importer->input->options.keeps_block_names && !name.is_number)
        record->name = intern_string(importer->module, token_text(&name, parser->scratch));
    if (parser->file->address_labels.count)
        record->address_label = string_map_get(&parser->file->address_labels,
                                               block_key(importer->function->symbol, &name, parser->scratch));
}

static void parse_attachments(Parser *parser) {
    Lexer *lexer = &parser->lexer;
    Importer *importer = parser->importer;
    Value instruction = current_instruction(importer);
    while (parser->is_after_comma || accept(lexer, ',')) {
        parser->is_after_comma = false;
        AttachmentKind kind = attachment_named(lexer->token.text);
        if (lexer->token.is_number || !accept(lexer, TOKEN_METADATA)) fail_expected(lexer, "a kind of metadata");
        Metadata node = parse_metadata(parser);
        if (kind == ATTACHMENT_DBG)
            locate_instruction(importer, import_location(importer, node));
        else
            import_attachment(importer, instruction, kind, node);
    }
}

static Metadata parse_next_metadata(Parser *parser) {
    expect(&parser->lexer, ',');
    return parse_metadata(parser);
}

static void parse_debug_record(Parser *parser) {
    Lexer *lexer = &parser->lexer;
    String name = lexer->token.text;
    DebugRecord record = {string_is(name, "dbg_label")     ? DEBUG_LABEL
                          : string_is(name, "dbg_declare") ? DEBUG_DECLARE
                                                           : DEBUG_VALUE,
                          {parser->importer->function->value_count}};
    if (!string_starts_with(name, STRING("dbg_"))) fail_expected(lexer, "an instruction");
    next_token(lexer);
    expect(lexer, '(');
    if (record.kind == DEBUG_LABEL) {
        record.variable = parse_metadata(parser);
    } else {
        record.value = parse_metadata_argument(parser);
        record.variable = parse_next_metadata(parser);
        record.expression = parse_next_metadata(parser);
    }
    if (string_is(name, "dbg_assign")) { // the store that it belongs to, its address, and an expression for that
        parse_next_metadata(parser);
        expect(lexer, ',');
        parse_metadata_argument(parser);
        parse_next_metadata(parser);
    }
    record.location = import_location(parser->importer, parse_next_metadata(parser));
    expect(lexer, ')');
    if (record.location.index) import_debug_record(parser->importer, record);
}

static void parse_statement(Parser *parser) {
    Lexer *lexer = &parser->lexer;
    Importer *importer = parser->importer;
    note_position(parser);
    if (lexer->token.kind == TOKEN_HASH) {
        parse_debug_record(parser);
        return;
    }
    mark_position(importer);
    begin_instruction(importer);
    Token name = lexer->token;
    if (accept(lexer, TOKEN_LOCAL)) expect(lexer, '=');
    Value value = parse_instruction(parser);
    parse_attachments(parser);
    if (!type_is_void(type_of(importer->function, value)))
        define_value(parser, name, value);
    else if (name.kind == TOKEN_LOCAL)
        fail_input("an instruction that gives no value cannot have a name");
}

static void check_early_uses(Parser *parser) {
    const Importer *importer = parser->importer;
    FOR_EACH(use, &parser->early_uses) {
        if (use->is_label ? importer->labels.items[use->index].block.index
                          : resolve(importer->function, (Value){use->index}).index != use->index)
            continue;
        return_to(&parser->lexer, use->name);
        FAIL_AT_TOKEN(&parser->lexer, "the %s '%%%.*s' is not defined", use->is_label ? "block" : "value",
                      STRING_ARGUMENTS(parser->lexer.token.text));
    }
}

static void skip_use_orders(Lexer *lexer) {
    while (accept_word(lexer, "uselistorder")) {
        while (lexer->token.kind != TOKEN_END && !(accept(lexer, ',') && lexer->token.kind == '{')) next_token(lexer);
        if (lexer->token.kind == '{') skip_brackets(lexer);
    }
}

void read_text_body(Importer *importer, const BodySource *source) {
    Parser parser = make_parser(importer);
    Lexer *lexer = &parser.lexer;
    const TextBody *body = &parser.file->bodies.items[source->start];
    uint32_t guess = (uint32_t)MIN(body->length / SHORT_INSTRUCTION + 16, 1U << 24);
    function_reserve(importer->function, guess);
    vector_reserve(parser.scratch, &importer->positions, guess);
    return_to(lexer, body->parameters);
    parse_parameters(&parser, TYPE_VOID, &(AttributeList){0});
    return_to(lexer, body->body);
    expect(lexer, '{');
    while (lexer->token.kind != '}') {
        parse_block_start(&parser);
        while (importer->block.index) parse_statement(&parser);
        skip_use_orders(lexer);
    }
    check_early_uses(&parser);
}

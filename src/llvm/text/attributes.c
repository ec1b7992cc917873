// Parses attributes into the numbers that bitcode gives them, so that one converter serves both readers.
#include "llvm/text/parser.h"

// The name of a label token, as in `argmem: read`, even with a space before the colon.
static bool accept_key(Lexer *lexer, const char *key) {
    if (lexer->token.kind == TOKEN_LABEL && string_is(lexer->token.text, key)) return accept(lexer, TOKEN_LABEL);
    if (!accept_word(lexer, key)) return false;
    expect(lexer, ':');
    return true;
}

static uint64_t parse_memory(Lexer *lexer) {
    static const char KINDS[MEMORY_KIND_COUNT][16] = {"argmem", "inaccessiblemem", "errnomem",
                                                      "other",  "target_mem0",     "target_mem1"};
    uint64_t number = 0;
    do {
        uint64_t mask = low_mask(2 * MEMORY_KIND_COUNT);
        for (unsigned kind = 0; kind < MEMORY_KIND_COUNT; kind++)
            if (accept_key(lexer, KINDS[kind])) mask = UINT64_C(3) << 2 * kind;
        uint64_t everywhere =
            expect_listed(lexer, WORDS_MEMORY_ACCESS, "none, read, write or readwrite") * (UINT64_MAX / 3);
        number = (number & ~mask) | (everywhere & mask);
    } while (accept(lexer, ','));
    return number | MEMORY_VERSION;
}

// Only whether anything is captured matters.
static uint64_t parse_captures(Lexer *lexer) {
    bool captures = false;
    do {
        accept_key(lexer, "ret");
        captures |= !is_word(lexer, "none");
        if (!accept(lexer, TOKEN_WORD)) fail_expected(lexer, "what is captured");
    } while (accept(lexer, ','));
    return captures;
}

static uint64_t parse_allocation_kinds(Parser *parser) {
    uint32_t kinds = 0;
    for (String rest = expect_string(&parser->lexer, parser->scratch); rest.length;) {
        uint32_t kind;
        if (!look_up_word(WORDS_ALLOCATION_KIND, string_split(&rest, ','), &kind))
            FAIL_AT_TOKEN(&parser->lexer, "'allockind' has an unknown kind");
        kinds |= kind;
    }
    return kinds;
}

static void parse_range(Parser *parser, Attribute *attribute) {
    Lexer *lexer = &parser->lexer;
    attribute->type = parse_type(parser);
    if (!type_is_integer(attribute->type)) FAIL_AT_TOKEN(lexer, "a range needs an integer type");
    uint64_t bounds[2];
    for (unsigned index = 0; index < 2; index++) {
        if (index) expect(lexer, ',');
        bounds[index] = lexer->token.number & low_mask(type_width(attribute->type));
        if (!accept(lexer, TOKEN_INTEGER)) fail_expected(lexer, "a number");
    }
    if (type_width(attribute->type) <= 64) attribute->range = (RangeFact){bounds[0], bounds[1]};
}

static void parse_argument(Parser *parser, Attribute *attribute) {
    Lexer *lexer = &parser->lexer;
    switch (attribute->kind) {
    case ATTRIBUTE_MEMORY: attribute->number = parse_memory(lexer); break;
    case ATTRIBUTE_CAPTURES: attribute->number = parse_captures(lexer); break;
    case ATTRIBUTE_ALLOCKIND: attribute->number = parse_allocation_kinds(parser); break;
    case ATTRIBUTE_RANGE: parse_range(parser, attribute); break;
    case ATTRIBUTE_NOFPCLASS:
        do
            attribute->number |= lexer->token.kind == TOKEN_INTEGER
                                     ? expect_unsigned(lexer)
                                     : expect_listed(lexer, WORDS_FLOAT_CLASS, "a class of floats");
        while (lexer->token.kind != ')');
        break;
    case ATTRIBUTE_ALLOCSIZE:
    case ATTRIBUTE_VSCALE_RANGE: {
        uint32_t first = (uint32_t)expect_unsigned(lexer);
        uint32_t second = accept(lexer, ',')                       ? (uint32_t)expect_unsigned(lexer)
                          : attribute->kind == ATTRIBUTE_ALLOCSIZE ? UINT32_MAX
                                                                   : first;
        attribute->number = (uint64_t)first << 32 | second;
        break;
    }
    default:
        if (attribute_argument(attribute->kind) == ARGUMENT_TYPE)
            attribute->type = parse_type(parser);
        else
            attribute->number = expect_unsigned(lexer);
    }
}

static bool parse_attribute(Parser *parser, Attribute *attribute) {
    Lexer *lexer = &parser->lexer;
    *attribute = (Attribute){ATTRIBUTE_STRING};
    if (lexer->token.kind == TOKEN_STRING) {
        attribute->key = expect_string(lexer, parser->scratch);
        if (accept(lexer, '=')) attribute->value = expect_string(lexer, parser->scratch);
        return true;
    }
    if (lexer->token.kind != TOKEN_WORD || !(attribute->kind = attribute_named(lexer->token.text))) return false;
    next_token(lexer);
    AttributeArgument argument = attribute_argument(attribute->kind);
    if (argument == ARGUMENT_NONE) return true;
    if (attribute->kind == ATTRIBUTE_UWTABLE || attribute->kind == ATTRIBUTE_INITIALIZES) {
        if (lexer->token.kind == '(') skip_brackets(lexer);
    } else if (argument == ARGUMENT_NUMBER && (accept(lexer, '=') || lexer->token.kind == TOKEN_INTEGER)) {
        attribute->number = expect_unsigned(lexer);
    } else {
        expect(lexer, '(');
        parse_argument(parser, attribute);
        expect(lexer, ')');
    }
    return true;
}

// LLVM takes a group that is never defined as empty.
static bool parse_group_reference(Parser *parser, AttributeSet *set) {
    const Token *token = &parser->lexer.token;
    if (token->kind != TOKEN_HASH || !token->is_number || !set->is_function) return false;
    uint32_t number = integer_map_get(&parser->file->group_numbers, token->number);
    if (number) {
        const AttributeSet *group = &parser->file->groups.items[number - 1];
        add_function_attributes(set, &group->function);
        set->parameter.alignment = MAX(set->parameter.alignment, group->parameter.alignment);
    }
    next_token(&parser->lexer);
    return true;
}

void parse_attributes(Parser *parser, AttributeSet *set) {
    for (Attribute attribute;;) {
        if (parse_attribute(parser, &attribute))
            add_attribute(set, &attribute);
        else if (!parse_group_reference(parser, set))
            break;
    }
    finish_attributes(set);
}

Parameter parse_parameter_attributes(Parser *parser) {
    if (parser->lexer.token.kind != TOKEN_WORD && parser->lexer.token.kind != TOKEN_STRING) return (Parameter){0};
    AttributeSet set = attribute_set(parser->importer->module, parser->scratch, false);
    parse_attributes(parser, &set);
    return set.parameter;
}

uint64_t parse_convention(Parser *parser) {
    Lexer *lexer = &parser->lexer;
    String word = lexer->token.text;
    if (accept_word(lexer, "cc")) return expect_unsigned(lexer);
    if (lexer->token.kind == TOKEN_WORD && word.length > 2 && string_starts_with(word, STRING("cc")) &&
        word.data[2] <= '9') {
        return_to(lexer, (Mark){word.data + 2, lexer->token.start.line_start, lexer->token.start.line});
        return expect_unsigned(lexer);
    }
    return optional_listed(lexer, WORDS_CONVENTION);
}

void parse_attribute_text(Module *module, String text, Arena *arena, AttributeVector *list) {
    Importer importer = {.module = module, .scratch = arena};
    Parser parser = {make_lexer("attributes", text), NEW(arena, TextFile), &importer, arena};
    return_to(&parser.lexer, (Mark){text.data, text.data, 1});
    for (Attribute attribute; parse_attribute(&parser, &attribute);) vector_push(arena, list, attribute);
}

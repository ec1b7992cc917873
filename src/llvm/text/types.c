// Parses types. Every pointer type becomes `ptr`, so a named type never needs itself.
#include "llvm/spell.h"
#include "llvm/text/parser.h"

uint32_t named_address_space(String layout, char letter) {
    while (layout.length) {
        String item = string_split(&layout, '-');
        if (!item.length || item.data[0] != letter) continue;
        uint64_t space = 0;
        for (size_t index = 1; index < item.length; index++) space = space * 10 + (uint64_t)(item.data[index] - '0');
        return type_address_space(import_pointer_type(space));
    }
    return 0;
}

uint32_t parse_address_space(Parser *parser) {
    Lexer *lexer = &parser->lexer;
    if (!accept_word(lexer, "addrspace")) return 0;
    expect(lexer, '(');
    String name = lexer->token.text;
    bool is_named = name.length == 1 && strchr("AGP", name.data[0]) && accept(lexer, TOKEN_STRING);
    uint64_t space =
        is_named ? named_address_space(parser->importer->module->layout.text, name.data[0]) : expect_unsigned(lexer);
    expect(lexer, ')');
    return type_address_space(import_pointer_type(space));
}

uint32_t parse_code_address_space(Parser *parser) {
    return is_word(&parser->lexer, "addrspace") ? parse_address_space(parser) : parser->file->code_address_space;
}

static bool is_opening(TokenKind kind) {
    return kind == '(' || kind == '[' || kind == '{';
}

// If a typed pointer is next, passes over it without looking up the names in it, which may be in the making.
static bool skip_typed_pointer(Parser *parser, Type *pointer) {
    Lexer *lexer = &parser->lexer;
    Lexer start = *lexer;
    for (size_t angles = 0; lexer->token.kind != TOKEN_END;) {
        angles += (lexer->token.kind == '<') - (angles && lexer->token.kind == '>');
        if (is_opening(lexer->token.kind))
            skip_brackets(lexer);
        else
            next_token(lexer);
        if (!angles) break;
    }
    bool is_pointer = false;
    while (lexer->token.kind == '(' || lexer->token.kind == '*' || is_word(lexer, "addrspace")) {
        *pointer = import_pointer_type(parse_address_space(parser));
        is_pointer = accept(lexer, '*');
        if (!is_pointer && lexer->token.kind == '(') skip_brackets(lexer);
    }
    if (!is_pointer) *lexer = start;
    return is_pointer;
}

void define_named_type(Parser *parser, NamedType *named) {
    if (named->end.at) return;
    Parser inner = *parser;
    inner.defines_types = true;
    inner.scratch = &parser->importer->module->arena;
    return_to(&inner.lexer, named->definition);
    if (accept_word(&inner.lexer, "opaque"))
        named->type.type = opaque_type(parser->importer->module, token_text(&named->name, parser->scratch));
    else
        named->type = parse_any_type(&inner);
    named->end = inner.lexer.token.start;
}

static AnyType parse_named_type(Parser *parser) {
    Lexer *lexer = &parser->lexer;
    uint32_t number = find_name(&parser->file->type_numbers, &lexer->token, parser->scratch);
    if (!number) FAIL_AT_TOKEN(lexer, "the type '%%%.*s' is not defined", STRING_ARGUMENTS(lexer->token.text));
    NamedType *named = &parser->file->types.items[number - 1];
    define_named_type(parser, named);
    next_token(lexer);
    return named->type;
}

static Type parse_struct(Parser *parser, bool is_packed) {
    Type room[16];
    VECTOR(Type) fields = {room, 0, COUNT_OF(room)};
    while (list_continues(&parser->lexer, '}', !fields.count))
        vector_push(parser->scratch, &fields, parse_type(parser));
    if (is_packed) expect(&parser->lexer, '>');
    return import_struct_type(parser->importer->module, fields.items, fields.count, is_packed);
}

static Type parse_sequence(Parser *parser, char close) {
    Lexer *lexer = &parser->lexer;
    bool is_scalable = close == '>' && accept_word(lexer, "vscale");
    if (is_scalable) expect_word(lexer, "x");
    uint64_t count = expect_unsigned(lexer);
    expect_word(lexer, "x");
    Type element = parse_type(parser);
    expect(lexer, close);
    return close == '>' ? import_vector_type(element, count, is_scalable)
                        : import_array_type(parser->importer->module, element, count);
}

// 0 unless the word starts with `i` and digits. The token ends with those, even in `i8addrspace`.
static uint64_t integer_width(Lexer *lexer) {
    String word = lexer->token.text;
    uint64_t width = 0;
    size_t length = 1;
    for (; word.data[0] == 'i' && length < word.length && word.data[length] >= '0' && word.data[length] <= '9';
         length++)
        width = MIN(width * 10 + (uint64_t)(word.data[length] - '0'), UINT32_MAX);
    if (width) lexer->next.at = word.data + length;
    return width;
}

static Type parse_word_type(Parser *parser) {
    Lexer *lexer = &parser->lexer;
    uint64_t width = integer_width(lexer);
    if (width) {
        Type type = import_integer_type(width);
        next_token(lexer);
        return type;
    }
    if (accept_word(lexer, "ptr")) return import_pointer_type(parse_address_space(parser));
    if (accept_word(lexer, "x86_mmx")) return vector_type(TYPE_I64, 1);
    if (is_word(lexer, "target") || is_word(lexer, "x86_amx"))
        FAIL_AT_TOKEN(lexer, "the type '%.*s' is not supported", STRING_ARGUMENTS(lexer->token.text));
    return (Type){expect_listed(lexer, WORDS_TYPE, "a type")};
}

static AnyType parse_base_type(Parser *parser) {
    Lexer *lexer = &parser->lexer;
    if (lexer->token.kind == TOKEN_WORD) return (AnyType){parse_word_type(parser)};
    if (lexer->token.kind == TOKEN_LOCAL) return parse_named_type(parser);
    if (accept(lexer, '[')) return (AnyType){parse_sequence(parser, ']')};
    if (accept(lexer, '{')) return (AnyType){parse_struct(parser, false)};
    if (!accept(lexer, '<')) fail_expected(lexer, "a type");
    return (AnyType){accept(lexer, '{') ? parse_struct(parser, true) : parse_sequence(parser, '>')};
}

static const FunctionType *parse_function_type(Parser *parser, Type result) {
    VECTOR(Type) parameters = {0};
    FunctionType *type = NEW(parser->scratch, FunctionType);
    while (!type->is_variadic && list_continues(&parser->lexer, ')', !parameters.count)) {
        type->is_variadic = accept(&parser->lexer, TOKEN_ELLIPSIS);
        if (!type->is_variadic) vector_push(parser->scratch, &parameters, parse_type(parser));
    }
    if (type->is_variadic) expect(&parser->lexer, ')');
    *type = (FunctionType){result, type->is_variadic, parameters.count, parameters.items};
    return type;
}

static AnyType parse_suffixes(Parser *parser, AnyType type) {
    Lexer *lexer = &parser->lexer;
    for (;;) {
        if (lexer->token.kind == '*' || is_word(lexer, "addrspace")) {
            type = (AnyType){import_pointer_type(parse_address_space(parser))};
            expect(lexer, '*');
        } else if (!type.function && accept(lexer, '(')) {
            type = (AnyType){.function = parse_function_type(parser, type.type)};
        } else {
            return type;
        }
    }
}

static NEVER_INLINE AnyType parse_nested_type(Parser *parser) {
    AnyType type = {0};
    if (parser->defines_types && skip_typed_pointer(parser, &type.type)) return type;
    if (++parser->level > MAXIMUM_NESTING)
        FAIL_AT_TOKEN(&parser->lexer, "a type contains itself, or is nested more than %d deep", MAXIMUM_NESTING);
    type = parse_suffixes(parser, parse_base_type(parser));
    parser->level--;
    return type;
}

// Nearly all types that are written are `ptr` or `i32`, before a comma or a value. Returns void for any other.
static ALWAYS_INLINE Type accept_common_type(Lexer *lexer) {
    Type type = is_word(lexer, "ptr") ? TYPE_POINTER : is_word(lexer, "i32") ? TYPE_I32 : TYPE_VOID;
    const char *after = lexer->next.at;
    if (type_is_void(type) || after >= lexer->safe_end) return TYPE_VOID;
    if (*after == ' ') after++;
    bool is_whole =
        *after == ',' || *after == '%' || *after == '@' || *after == 'n' || (*after >= '0' && *after <= '9');
    if (!is_whole) return TYPE_VOID;
    next_token(lexer);
    return type;
}

AnyType parse_any_type(Parser *parser) {
    Type common = accept_common_type(&parser->lexer);
    return type_is_void(common) ? parse_nested_type(parser) : (AnyType){common};
}

Type parse_type(Parser *parser) {
    Mark start = parser->lexer.token.start;
    AnyType type = parse_any_type(parser);
    if (type.function) fail_at(position_of(&parser->lexer, start), "a value cannot have a function's type");
    return type.type;
}

Type parse_value_type(Parser *parser) {
    Type type = accept_common_type(&parser->lexer);
    if (!type_is_void(type)) return type;
    Mark start = parser->lexer.token.start;
    type = parse_type(parser);
    if (type_is_void(type)) fail_at(position_of(&parser->lexer, start), "a value cannot have the type void");
    return type;
}

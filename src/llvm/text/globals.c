// Parses variables, aliases and the headers of functions, each in two parts: up to where constants may start, and then,
// once all globals are declared, the rest.
#include "llvm/text/parser.h"

static void parse_linkage(Lexer *lexer, Symbol *model, bool *is_declaration) {
    uint32_t linkage = LINKAGE_EXTERNAL;
    *is_declaration = accept_listed(lexer, WORDS_LINKAGE, &linkage) && linkage <= LINKAGE_EXTERN_WEAK;
    model->linkage = linkage;
    model->is_dso_local = !accept_word(lexer, "dso_preemptable") && accept_word(lexer, "dso_local");
    model->visibility = optional_listed(lexer, WORDS_VISIBILITY);
    model->dll_storage = optional_listed(lexer, WORDS_DLL_STORAGE);
}

FunctionType parse_parameters(Parser *parser, Type result, AttributeList *attributes) {
    Lexer *lexer = &parser->lexer;
    const Function *body = parser->importer->function->symbol ? parser->importer->function : NULL;
    VECTOR(Type) types = {0};
    VECTOR(Parameter) parameters = {0};
    bool is_variadic = false;
    expect(lexer, '(');
    while (!is_variadic && list_continues(lexer, ')', !types.count)) {
        is_variadic = accept(lexer, TOKEN_ELLIPSIS);
        if (is_variadic) break;
        vector_push(parser->scratch, &types, parse_type(parser));
        vector_push(parser->scratch, &parameters, parse_parameter_attributes(parser));
        if (body) define_value(parser, lexer->token, argument_value(types.count - 1));
        accept(lexer, TOKEN_LOCAL);
    }
    if (is_variadic) expect(lexer, ')');
    attributes->count = parameters.count;
    attributes->parameters = parameters.items;
    return (FunctionType){result, is_variadic, types.count, types.items};
}

static const Signature *make_signature(const Parser *parser, uint64_t convention, const FunctionType *type,
                                       const AttributeList *attributes) {
    return interned_data(parser->importer->module,
                         import_signature(parser->importer, convention, type, attributes, NULL, type->count));
}

// A declaration's attachments come first, but may need nodes that are not defined yet.
static void skip_attachments(Lexer *lexer) {
    while (lexer->token.kind == TOKEN_METADATA || lexer->token.kind == '!') {
        next_token(lexer);
        if (lexer->token.kind == '{' || lexer->token.kind == '(') skip_brackets(lexer);
    }
}

// Returns the name.
static Token parse_function_start(Parser *parser, TextGlobal *global) {
    Lexer *lexer = &parser->lexer;
    Symbol *model = &global->model;
    model->is_definition = is_word(lexer, "define");
    next_token(lexer);
    global->attachments = lexer->token.start;
    if (!model->is_definition) skip_attachments(lexer);
    parse_linkage(lexer, model, &(bool){false});
    uint64_t convention = parse_convention(parser);
    AttributeList attributes = {.result = parse_parameter_attributes(parser)};
    Type result = parse_type(parser);
    Token name = lexer->token;
    if (!accept(lexer, TOKEN_GLOBAL)) fail_expected(lexer, "the function's name");
    global->parameters = lexer->token.start;
    FunctionType type = parse_parameters(parser, result, &attributes);
    model->address_significance = optional_listed(lexer, WORDS_ADDRESS_SIGNIFICANCE);
    model->address_space = parse_code_address_space(parser);
    AttributeSet set = attribute_set(parser->importer->module, parser->scratch, true);
    parse_attributes(parser, &set);
    attributes.function = set.function;
    model->alignment = set.parameter.alignment;
    model->signature = make_signature(parser, convention, &type, &attributes);
    return name;
}

static ThreadLocalModel parse_thread_local(Lexer *lexer) {
    if (!accept_word(lexer, "thread_local")) return TLS_NONE;
    if (!accept(lexer, '(')) return TLS_GENERAL_DYNAMIC;
    ThreadLocalModel model = expect_listed(lexer, WORDS_THREAD_LOCAL_MODEL, "localdynamic, initialexec or localexec");
    expect(lexer, ')');
    return model;
}

static bool starts_expression(const Lexer *lexer) {
    return lexer->token.kind == TOKEN_WORD && look_up_word(WORDS_INSTRUCTION, lexer->token.text, &(uint32_t){0});
}

// An alias is in the address space of its target's type. An expression that gives none is taken to be in space 0.
static void parse_alias_start(Parser *parser, Symbol *model) {
    Lexer *lexer = &parser->lexer;
    model->kind = is_word(lexer, "alias") ? SYMBOL_ALIAS : SYMBOL_IFUNC;
    model->is_definition = true;
    next_token(lexer);
    AnyType type = parse_any_type(parser);
    model->value_type = type.type;
    if (type.function) model->signature = make_signature(parser, CONVENTION_C, type.function, &(AttributeList){0});
    expect(lexer, ',');
    if (starts_expression(lexer)) return;
    Type pointer = parse_type(parser);
    if (!type_is_pointer(pointer)) FAIL_AT_TOKEN(lexer, "the target of an alias must be a pointer");
    model->address_space = type_address_space(pointer);
}

static Token parse_variable_start(Parser *parser, Symbol *model) {
    Lexer *lexer = &parser->lexer;
    Token name = lexer->token;
    next_token(lexer);
    expect(lexer, '=');
    bool is_declaration;
    parse_linkage(lexer, model, &is_declaration);
    model->thread_local_model = parse_thread_local(lexer);
    model->address_significance = optional_listed(lexer, WORDS_ADDRESS_SIGNIFICANCE);
    if (is_word(lexer, "alias") || is_word(lexer, "ifunc")) {
        parse_alias_start(parser, model);
        return name;
    }
    model->kind = SYMBOL_VARIABLE;
    model->is_definition = !is_declaration;
    model->address_space = parse_address_space(parser);
    model->is_externally_initialized = accept_word(lexer, "externally_initialized");
    model->is_constant = accept_word(lexer, "constant");
    if (!model->is_constant) expect_word(lexer, "global");
    model->value_type = parse_value_type(parser);
    return name;
}

TextGlobal parse_global_start(Parser *parser, Input *input) {
    Lexer *lexer = &parser->lexer;
    TextGlobal global = {{.position = position_of(lexer, lexer->token.start)}};
    Token name = lexer->token.kind == TOKEN_GLOBAL ? parse_variable_start(parser, &global.model)
                                                   : parse_function_start(parser, &global);
    global.rest = lexer->token.start;
    global.model.name = name.is_number ? STRING("") : token_text(&name, parser->scratch);
    uint32_t *slot = name_slot(&parser->file->symbols, &name, &input->module->arena);
    if (*slot && name.text.length)
        fail_at(position_of(lexer, name.start), "'@%.*s' is defined twice", STRING_ARGUMENTS(name.text));
    global.symbol = declare_global(input, &global.model);
    *slot = global.symbol->index;
    return global;
}

static const Comdat *parse_comdat_use(Parser *parser, const Input *input, String name) {
    Lexer *lexer = &parser->lexer;
    if (accept(lexer, '(')) {
        name = token_text(&lexer->token, parser->scratch);
        if (!accept(lexer, TOKEN_COMDAT)) fail_expected(lexer, "a comdat's name");
        expect(lexer, ')');
    }
    uint32_t number = string_map_get(&input->comdat_numbers, name);
    if (!number) fail_input("the comdat '$%.*s' is not defined", STRING_ARGUMENTS(name));
    return input->module->comdats.items[number - 1];
}

// Partitions and code models change no ARM code.
static bool parse_property(Parser *parser, const Input *input, Symbol *model) {
    Lexer *lexer = &parser->lexer;
    if (lexer->token.kind == TOKEN_METADATA && model->kind != SYMBOL_FUNCTION) {
        parse_symbol_attachment(parser, model);
    } else if (accept_word(lexer, "align")) {
        model->alignment = import_alignment(expect_unsigned(lexer));
    } else if (accept_word(lexer, "section")) {
        model->section = expect_string(lexer, parser->scratch);
    } else if (accept_word(lexer, "comdat")) {
        model->comdat = parse_comdat_use(parser, input, model->name);
    } else if (accept_word(lexer, "partition") || accept_word(lexer, "code_model")) {
        expect_string(lexer, parser->scratch);
    } else if (lexer->token.kind == TOKEN_WORD && string_contains(lexer->token.text, STRING("sanitize_"))) {
        FAIL_AT_TOKEN(lexer, "a sanitizer's mark on a variable is not supported");
    } else {
        return false;
    }
    return true;
}

static void parse_function_rest(Parser *parser, Input *input, TextGlobal *global) {
    Lexer *lexer = &parser->lexer;
    Module *module = input->module;
    Symbol *model = &global->model;
    if (!model->is_definition) {
        for (return_to(lexer, global->attachments); lexer->token.kind == TOKEN_METADATA;)
            parse_symbol_attachment(parser, model);
        return_to(lexer, global->rest);
    }
    while (parse_property(parser, input, model)) continue;
    if (is_word(lexer, "gc") || is_word(lexer, "prefix") || is_word(lexer, "prologue"))
        FAIL_AT_TOKEN(lexer, "'%.*s' is not supported", STRING_ARGUMENTS(lexer->token.text));
    if (accept_word(lexer, "personality"))
        model->personality = personality_symbol(module, parse_typed_constant(parser));
    if (!model->is_definition) return;
    while (lexer->token.kind == TOKEN_METADATA) parse_symbol_attachment(parser, model);
    if (lexer->token.kind != '{') fail_expected(lexer, "'{'");
    model->source = arena_copy(&module->arena, &(BodySource){input, parser->file->bodies.count}, sizeof(BodySource));
    vector_push(&module->arena, &parser->file->bodies, (TextBody){global->parameters, lexer->token.start});
}

void parse_global_rest(Parser *parser, Input *input, TextGlobal *global) {
    Lexer *lexer = &parser->lexer;
    Symbol *model = &global->model;
    AttributeSet set = attribute_set(input->module, parser->scratch, true);
    return_to(lexer, global->rest);
    if (model->kind == SYMBOL_FUNCTION) {
        parse_function_rest(parser, input, global);
        set.function = model->signature->attributes;
    } else {
        Type type = model->kind == SYMBOL_VARIABLE ? model->value_type : import_pointer_type(model->address_space);
        if (model->is_definition) model->initializer = (Initializer){input->module->pool, parse_constant(parser, type)};
        while (accept(lexer, ','))
            if (!parse_property(parser, input, model)) fail_expected(lexer, "a property of the global");
        parse_attributes(parser, &set);
    }
    define_global(input, global->symbol, model, &set.function);
}

// Parses instructions, and hands them to the importer.
#include "llvm/text/parser.h"

static Value parse_next_value(Parser *parser) {
    expect(&parser->lexer, ',');
    return parse_typed_value(parser);
}

static void add_operand(Parser *parser, Value value) {
    vector_push(parser->scratch, &parser->operands, value);
}

static void parse_target(Parser *parser) {
    expect_word(&parser->lexer, "label");
    vector_push(parser->scratch, &parser->targets, parse_label_name(parser));
}

static void parse_target_list(Parser *parser) {
    expect(&parser->lexer, '[');
    for (bool is_first = true; list_continues(&parser->lexer, ']', is_first); is_first = false) parse_target(parser);
}

unsigned parse_predicate(Parser *parser, Opcode opcode) {
    return expect_listed(&parser->lexer, opcode == OP_ICMP ? WORDS_INTEGER_PREDICATE : WORDS_FLOAT_PREDICATE,
                         "a predicate");
}

// A scope and an ordering.
static uint16_t parse_atomic_flags(Parser *parser) {
    Lexer *lexer = &parser->lexer;
    unsigned flags = 0;
    if (accept_word(lexer, "syncscope")) {
        expect(lexer, '(');
        String scope = expect_string(lexer, parser->scratch);
        if (scope.length && !string_is(scope, "singlethread"))
            fail_input("a syncscope other than \"singlethread\" is not supported");
        if (scope.length) flags = FLAG_SINGLE_THREAD;
        expect(lexer, ')');
    }
    return (uint16_t)(flags | expect_listed(lexer, WORDS_ORDERING, "an ordering") << ORDERING_SHIFT);
}

static uint64_t parse_alignment(Parser *parser) {
    expect_word(&parser->lexer, "align");
    return import_alignment(expect_unsigned(&parser->lexer));
}

static Value parse_access(Parser *parser, Opcode opcode) {
    Lexer *lexer = &parser->lexer;
    Instruction access = {(uint8_t)opcode};
    bool is_atomic = opcode > OP_STORE || accept_word(lexer, "atomic");
    if (opcode == OP_CMPXCHG && accept_word(lexer, "weak")) access.flags = FLAG_WEAK;
    if (accept_word(lexer, "volatile")) access.flags |= FLAG_VOLATILE;
    if (opcode == OP_ATOMICRMW) access.extra = expect_listed(lexer, WORDS_ATOMIC_OPERATION, "an atomic operation");
    if (opcode == OP_LOAD)
        access.type = parse_value_type(parser);
    else
        access.operands[opcode == OP_STORE] = parse_typed_value(parser);
    access.operands[opcode > OP_STORE] = parse_next_value(parser);
    if (opcode == OP_CMPXCHG) access.operands[2] = parse_next_value(parser);
    if (is_atomic) access.flags |= parse_atomic_flags(parser);
    if (opcode == OP_CMPXCHG)
        access.flags |= (uint16_t)(expect_listed(lexer, WORDS_ORDERING, "an ordering") << FAILURE_ORDERING_SHIFT);
    uint64_t alignment = accept_operand_comma(parser) ? parse_alignment(parser) : 0;
    return opcode > OP_STORE ? import_access(parser->importer, access, alignment)
                             : import_load_or_store(parser->importer, access, alignment);
}

static Value parse_alloca(Parser *parser) {
    Lexer *lexer = &parser->lexer;
    if (is_word(lexer, "inalloca") || is_word(lexer, "swifterror"))
        FAIL_AT_TOKEN(lexer, "'%.*s' is not supported", STRING_ARGUMENTS(lexer->token.text));
    Type type = parse_type(parser);
    Value count = NO_VALUE;
    uint64_t alignment = 0;
    uint32_t address_space = 0;
    while (accept_operand_comma(parser)) {
        if (is_word(lexer, "addrspace"))
            address_space = parse_address_space(parser);
        else if (count.index || is_word(lexer, "align"))
            alignment = parse_alignment(parser);
        else
            count = parse_typed_value(parser);
    }
    return import_alloca(parser->importer, type, count, alignment, address_space);
}

static Value parse_getelementptr(Parser *parser) {
    unsigned flags = parse_flags(parser, OP_PTRADD);
    Type element = parse_type(parser);
    add_operand(parser, parse_next_value(parser));
    while (accept_operand_comma(parser)) add_operand(parser, parse_typed_value(parser));
    return import_getelementptr(parser->importer, flags, element, parser->operands.items, parser->operands.count);
}

// The phi is made last, so that it is what the instruction became.
static Value parse_phi(Parser *parser) {
    Lexer *lexer = &parser->lexer;
    unsigned flags = parse_flags(parser, OP_PHI);
    Type type = parse_value_type(parser);
    for (bool has_more = lexer->token.kind == '['; has_more; has_more = accept_operand_comma(parser)) {
        expect(lexer, '[');
        add_operand(parser, parse_value(parser, type));
        expect(lexer, ',');
        vector_push(parser->scratch, &parser->targets, parse_label_name(parser));
        expect(lexer, ']');
    }
    Value phi = import_phi(parser->importer, type, type_has_floats(type) ? flags : 0);
    for (uint32_t index = 0; index < parser->operands.count; index++)
        add_phi_entry(parser->importer, phi, parser->operands.items[index], parser->targets.items[index]);
    return phi;
}

static Value parse_landingpad(Parser *parser) {
    Lexer *lexer = &parser->lexer;
    Type type = parse_value_type(parser);
    bool is_cleanup = accept_word(lexer, "cleanup");
    while (accept_word(lexer, "catch") || accept_word(lexer, "filter"))
        add_operand(parser, parse_typed_constant(parser));
    Instruction pad =
        make_list(parser->importer->function, OP_LANDINGPAD, type, parser->operands.items, parser->operands.count);
    pad.detail = is_cleanup;
    return import_instruction(parser->importer, pad);
}

// Returns the parameters' types as the arguments give them.
static FunctionType parse_arguments(Parser *parser, Type result, AttributeList *attributes) {
    Lexer *lexer = &parser->lexer;
    parser->argument_types.count = parser->argument_attributes.count = 0;
    expect(lexer, '(');
    for (bool is_first = true; list_continues(lexer, ')', is_first); is_first = false) {
        if (accept(lexer, TOKEN_ELLIPSIS)) continue; // musttail passes on the variable arguments
        Type type = parse_value_type(parser);
        vector_push(parser->scratch, &parser->argument_types, type);
        vector_push(parser->scratch, &parser->argument_attributes, parse_parameter_attributes(parser));
        add_operand(parser,
                    type_kind(type) == KIND_METADATA ? parse_metadata_argument(parser) : parse_value(parser, type));
    }
    attributes->count = parser->argument_attributes.count;
    attributes->parameters = parser->argument_attributes.items;
    return (FunctionType){result, false, parser->argument_types.count, parser->argument_types.items};
}

// Returns the tag of the first.
static String parse_bundles(Parser *parser) {
    Lexer *lexer = &parser->lexer;
    String first = {0};
    if (!accept(lexer, '[')) return first;
    while (list_continues(lexer, ']', !first.data)) {
        String tag = expect_string(lexer, parser->scratch);
        if (!first.data) first = tag;
        expect(lexer, '(');
        for (bool is_first = true; list_continues(lexer, ')', is_first); is_first = false) parse_typed_value(parser);
    }
    return first;
}

// None for an intrinsic that is not declared, whose declaration the call implies.
static Value parse_callee(Parser *parser, Type pointer) {
    Lexer *lexer = &parser->lexer;
    if (accept_word(lexer, "asm")) return parse_inline_assembly(parser);
    if (lexer->token.kind != TOKEN_GLOBAL || !string_starts_with(lexer->token.text, STRING("llvm.")) ||
        find_global(parser))
        return parse_value(parser, pointer);
    next_token(lexer);
    return NO_VALUE;
}

static void parse_call_targets(Parser *parser, Opcode opcode) {
    expect_word(&parser->lexer, "to");
    parse_target(parser);
    if (opcode == OP_CALLBR) {
        parse_target_list(parser);
    } else {
        expect_word(&parser->lexer, "unwind");
        parse_target(parser);
    }
}

static Value parse_call(Parser *parser, Opcode opcode, unsigned flags) {
    Importer *importer = parser->importer;
    Call call = {opcode, flags | (opcode == OP_CALL ? parse_flags(parser, OP_CALL) : 0)};
    uint64_t convention = parse_convention(parser);
    AttributeList attributes = {.result = parse_parameter_attributes(parser)};
    Type pointer = import_pointer_type(parse_code_address_space(parser));
    AnyType written = parse_any_type(parser);
    Token name = parser->lexer.token;
    add_operand(parser, parse_callee(parser, pointer));
    FunctionType type = parse_arguments(parser, written.type, &attributes);
    AttributeSet set = attribute_set(importer->module, parser->scratch, true);
    parse_attributes(parser, &set);
    attributes.function = set.function;
    call.bundle = parse_bundles(parser);
    if (opcode != OP_CALL) parse_call_targets(parser, opcode);
    call.operands = parser->operands.items;
    call.targets = parser->targets.items;
    call.target_count = parser->targets.count;
    call.signature = import_signature(importer, convention, written.function ? written.function : &type, &attributes,
                                      call.operands + 1, type.count);
    if (!call.operands[0].index) {
        const Signature *signature = interned_data(importer->module, call.signature);
        call.operands[0] = global_constant(
            importer->function,
            declare_intrinsic(importer->module, parser->scratch, token_text(&name, parser->scratch), signature), 0);
    }
    return import_call(importer, &call);
}

static void parse_switch(Parser *parser) {
    Lexer *lexer = &parser->lexer;
    Value condition = parse_typed_value(parser);
    add_operand(parser, NO_VALUE);
    expect(lexer, ',');
    parse_target(parser);
    expect(lexer, '[');
    while (!accept(lexer, ']')) {
        add_operand(parser, parse_typed_constant(parser));
        expect(lexer, ',');
        parse_target(parser);
    }
    import_switch(parser->importer, condition, parser->operands.items, parser->targets.items, parser->targets.count);
}

static Instruction parse_terminator(Parser *parser, Opcode opcode) {
    Lexer *lexer = &parser->lexer;
    if (opcode == OP_UNREACHABLE) return (Instruction){OP_UNREACHABLE};
    if (opcode == OP_RETURN) {
        Type type = parse_type(parser);
        if (!type_is_void(type)) add_operand(parser, parse_value(parser, type));
        return make_list(parser->importer->function, OP_RETURN, TYPE_VOID, parser->operands.items,
                         parser->operands.count);
    }
    if (opcode == OP_BRANCH && is_word(lexer, "label")) {
        parse_target(parser);
        return (Instruction){OP_JUMP};
    }
    Instruction terminator = make_unary(opcode, TYPE_VOID, parse_typed_value(parser));
    if (opcode == OP_RESUME) return terminator;
    expect(lexer, ',');
    if (opcode == OP_INDIRECT_BRANCH) {
        parse_target_list(parser);
    } else {
        parse_target(parser);
        expect(lexer, ',');
        parse_target(parser);
    }
    return terminator;
}

// The instructions that start with flags and an operand.
static Value parse_operation(Parser *parser, Opcode opcode) {
    Importer *importer = parser->importer;
    Lexer *lexer = &parser->lexer;
    unsigned flags = parse_flags(parser, opcode);
    unsigned predicate = opcode == OP_ICMP || opcode == OP_FCMP ? parse_predicate(parser, opcode) : 0;
    Value first = parse_typed_value(parser);
    Type type = type_of(importer->function, first);
    if (opcode_has(opcode, TRAIT_CAST)) {
        expect_word(lexer, "to");
        return import_cast(importer, opcode, flags, first, parse_value_type(parser));
    }
    if (opcode == OP_FNEG || opcode == OP_FREEZE)
        return import_instruction(importer,
                                  (Instruction){(uint8_t)opcode, 0, (uint16_t)flags, type, .operands = {first}});
    if (opcode == OP_EXTRACT_VALUE) {
        MemberPath path = parse_member_path(parser);
        return import_extract_value(importer, first, path.items, path.count);
    }
    expect(lexer, ',');
    if (opcode == OP_VA_ARG)
        return import_instruction(importer, make_unary(OP_VA_ARG, parse_value_type(parser), first));
    if (opcode == OP_ICMP || opcode == OP_FCMP)
        return import_compare(importer, opcode, predicate, flags, first, parse_value(parser, type));
    if (opcode < OP_SELECT) return import_binary(importer, opcode, flags, first, parse_value(parser, type));
    Value second = parse_typed_value(parser);
    switch (opcode) {
    case OP_SELECT: return import_select(importer, flags, first, second, parse_next_value(parser));
    case OP_EXTRACT_ELEMENT: return import_extract_element(importer, first, second);
    case OP_INSERT_ELEMENT: return import_insert_element(importer, first, second, parse_next_value(parser));
    case OP_SHUFFLE: return import_shuffle(importer, first, second, parse_next_value(parser));
    default: {
        MemberPath path = parse_member_path(parser);
        return import_insert_value(importer, first, second, path.items, path.count);
    }
    }
}

// What does not start with an opcode.
static Value parse_prefixed(Parser *parser) {
    Lexer *lexer = &parser->lexer;
    unsigned flags = accept_word(lexer, "tail")       ? FLAG_TAIL
                     : accept_word(lexer, "musttail") ? FLAG_MUST_TAIL | FLAG_TAIL
                     : accept_word(lexer, "notail")   ? FLAG_NO_TAIL
                                                      : 0;
    if (flags) {
        expect_word(lexer, "call");
        return parse_call(parser, OP_CALL, flags);
    }
    if (is_word(lexer, "catchswitch") || is_word(lexer, "catchpad") || is_word(lexer, "cleanuppad") ||
        is_word(lexer, "catchret") || is_word(lexer, "cleanupret"))
        FAIL_AT_TOKEN(lexer, "'%.*s' is not supported", STRING_ARGUMENTS(lexer->token.text));
    fail_expected(lexer, lexer->token.kind == TOKEN_LABEL || lexer->token.kind == '}' ? "a terminator to end the block"
                                                                                      : "an instruction");
}

Value parse_instruction(Parser *parser) {
    Importer *importer = parser->importer;
    parser->operands.count = parser->targets.count = 0;
    uint32_t opcode;
    if (!accept_listed(&parser->lexer, WORDS_INSTRUCTION, &opcode)) return parse_prefixed(parser);
    switch (opcode) {
    case OP_LOAD ... OP_ATOMICRMW: return parse_access(parser, opcode);
    case OP_FENCE: return import_instruction(importer, (Instruction){OP_FENCE, .flags = parse_atomic_flags(parser)});
    case OP_ALLOCA: return parse_alloca(parser);
    case OP_PTRADD: return parse_getelementptr(parser);
    case OP_PHI: return parse_phi(parser);
    case OP_LANDINGPAD: return parse_landingpad(parser);
    case OP_CALL:
    case OP_INVOKE:
    case OP_CALLBR: return parse_call(parser, opcode, 0);
    case OP_SWITCH: parse_switch(parser); return NO_VALUE;
    case OP_BRANCH:
    case OP_INDIRECT_BRANCH:
    case OP_RETURN ... OP_UNREACHABLE: {
        Instruction terminator = parse_terminator(parser, opcode);
        if (terminator.opcode == OP_JUMP) return import_jump(importer, *parser->targets.items);
        return import_terminator(importer, terminator, parser->targets.items, parser->targets.count);
    }
    case PSEUDO_POINTER_TO_ADDRESS: {
        Value pointer = parse_typed_value(parser);
        expect_word(&parser->lexer, "to");
        return import_address_cast(importer, pointer, parse_value_type(parser));
    }
    default: return parse_operation(parser, opcode);
    }
}

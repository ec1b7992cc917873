// Parses constants, with the constant expressions of every version from LLVM 14 on.
#include <stdlib.h>

#include "llvm/export.h"
#include "llvm/text/parser.h"

// Multiplies the number in `words` by `base` and adds a digit. What does not fit is lost.
static void append_digit(uint64_t *words, unsigned count, unsigned base, uint64_t digit) {
    for (unsigned index = 0; index < count; index++) {
        uint64_t low = (words[index] & UINT32_MAX) * base + digit;
        uint64_t high = (words[index] >> 32) * base + (low >> 32);
        words[index] = high << 32 | (low & UINT32_MAX);
        digit = high >> 32;
    }
}

static uint64_t *read_words(const Parser *parser, String digits, unsigned base, unsigned count) {
    uint64_t *words = NEW_ARRAY(parser->scratch, uint64_t, count);
    if (!digits.length) fail_expected(&parser->lexer, "a number");
    for (size_t index = 0; index < digits.length; index++) {
        if (hexadecimal_digit(digits.data[index]) < 0) fail_expected(&parser->lexer, "a number");
        append_digit(words, count, base, (uint64_t)hexadecimal_digit(digits.data[index]));
    }
    return words;
}

static bool is_hexadecimal_integer(const Token *token) {
    return token->kind == TOKEN_WORD &&
           (string_starts_with(token->text, STRING("u0x")) || string_starts_with(token->text, STRING("s0x")));
}

// With `s0x`, the highest bit that is set is the sign.
static void extend_from_top_bit(uint64_t *words, unsigned count) {
    unsigned top = count;
    while (top && !words[top - 1]) top--;
    if (!top) return;
    words[top - 1] |= ~low_mask(bit_length(words[top - 1]));
    while (top < count) words[top++] = UINT64_MAX;
}

static Value read_integer(const Parser *parser, Type type) {
    const Token *token = &parser->lexer.token;
    Function *function = parser->importer->function;
    if (!type_is_integer(type)) FAIL_AT_TOKEN(&parser->lexer, "an integer constant needs an integer type");
    if (token->kind == TOKEN_INTEGER && type_width(type) <= 64) return integer_constant(function, type, token->number);
    unsigned count = (type_width(type) + 63) / 64;
    char first = token->text.data[0];
    bool is_decimal = token->kind == TOKEN_INTEGER;
    uint64_t *words =
        read_words(parser, string_drop(token->text, is_decimal ? first < '0' : 3), is_decimal ? 10 : 16, count);
    if (first == 's') extend_from_top_bit(words, count);
    if (first == '-') {
        for (unsigned index = 0; index < count; index++) words[index] = ~words[index];
        append_digit(words, count, 1, 1);
    }
    return constant_from_words(function, type, words);
}

// The bits of a narrower float with the value of a double, which must be exact.
static uint64_t narrow_double(const Parser *parser, uint64_t bits, unsigned width, unsigned fraction_bits) {
    int64_t all_ones = (int64_t)low_mask(width - 1 - fraction_bits);
    int64_t exponent = bits >> 52 & 0x7ff;
    uint64_t fraction = bits & low_mask(52);
    uint64_t shift = 52 - fraction_bits;
    bool fits = true;
    if (exponent == 0x7ff) {
        exponent = all_ones;
    } else if (exponent || fraction) {
        exponent += all_ones / 2 - 1023;
        fits = exponent < all_ones;
        if (exponent <= 0) {
            fraction |= UINT64_C(1) << 52;
            shift = MIN(shift + 1 + (uint64_t)-exponent, 63);
            exponent = 0;
        }
    }
    if (!fits || (fraction & low_mask((unsigned)shift)))
        FAIL_AT_TOKEN(&parser->lexer, "this number is not exact in its type");
    return bits >> 63 << (width - 1) | (uint64_t)exponent << fraction_bits | fraction >> shift;
}

static uint64_t read_double(const Parser *parser) {
    String text = parser->lexer.token.text;
    if (string_starts_with(text, STRING("0x"))) return *read_words(parser, string_drop(text, 2), 16, 1);
    char *end;
    double number = strtod(string_copy(parser->scratch, text).data, &end);
    if (*end) fail_expected(&parser->lexer, "a number");
    uint64_t bits;
    memcpy(&bits, &number, sizeof bits);
    return bits;
}

// After `0x`, a letter may name a format whose own bits follow.
static TypeKind float_format(String text) {
    switch (text.length > 2 && text.data[1] == 'x' ? text.data[2] : '\0') {
    case 'H': return KIND_HALF;
    case 'R': return KIND_BFLOAT;
    case 'K': return KIND_X86_FP80;
    case 'L': return KIND_FP128;
    case 'M': return KIND_PPC_FP128;
    default: return KIND_DOUBLE;
    }
}

// The formats of two words are written a word at a time: an 80-bit one from the top, and the others from the bottom.
// Digits that are too few for the low word of those go to the high one, and any beyond both words are ignored.
static uint64_t *read_float_words(const Parser *parser, String digits, unsigned width) {
    uint64_t *words = read_words(parser, digits, 16, 2);
    if (width <= 64) return words;
    size_t first = width == 80 ? MIN(digits.length, 4) : digits.length < 16 ? 0 : 16;
    String parts[] = {{digits.data, first}, {digits.data + first, MIN(digits.length - first, 16)}};
    for (unsigned index = 0; index < 2; index++)
        words[width == 80 ? !index : index] = parts[index].length ? *read_words(parser, parts[index], 16, 1) : 0;
    return words;
}

static Value read_float(const Parser *parser, Type type) {
    Function *function = parser->importer->function;
    String text = parser->lexer.token.text;
    TypeKind format = float_format(text);
    TypeKind kind = type_kind(type);
    if (!type_is_float(type) || (format == KIND_DOUBLE ? kind > KIND_DOUBLE : format != kind))
        FAIL_AT_TOKEN(&parser->lexer, "this floating-point constant does not suit its type");
    if (format != KIND_DOUBLE)
        return constant_from_words(function, type, read_float_words(parser, string_drop(text, 3), type_width(type)));
    uint64_t bits = read_double(parser);
    if (kind != KIND_DOUBLE)
        bits = narrow_double(parser, bits, type_width(type), kind == KIND_FLOAT ? 23 : kind == KIND_HALF ? 10 : 7);
    return float_constant(function, type, bits);
}

Symbol *find_global(const Parser *parser) {
    return symbol_at(parser->importer->module,
                     find_name(&parser->file->symbols, &parser->lexer.token, parser->scratch));
}

static Symbol *parse_global(Parser *parser) {
    Lexer *lexer = &parser->lexer;
    if (lexer->token.kind != TOKEN_GLOBAL) fail_expected(lexer, "a global's name");
    Symbol *symbol = find_global(parser);
    if (!symbol) FAIL_AT_TOKEN(lexer, "'@%.*s' is not defined", STRING_ARGUMENTS(lexer->token.text));
    next_token(lexer);
    return symbol;
}

String block_key(const Symbol *function, const Token *block, Arena *arena) {
    if (block->is_number) return string_format(arena, "%u %llu", function->index, (unsigned long long)block->number);
    return string_format(arena, "%u%%%.*s", function->index, STRING_ARGUMENTS(token_text(block, arena)));
}

static Value parse_block_address(Parser *parser) {
    Lexer *lexer = &parser->lexer;
    expect(lexer, '(');
    const Symbol *function = parse_global(parser);
    expect(lexer, ',');
    if (lexer->token.kind != TOKEN_LOCAL) fail_expected(lexer, "a block's name");
    uint32_t label = string_map_get(&parser->file->address_labels, block_key(function, &lexer->token, parser->scratch));
    next_token(lexer);
    expect(lexer, ')');
    return import_block_address(parser->importer, function, label);
}

Value parse_inline_assembly(Parser *parser) {
    Lexer *lexer = &parser->lexer;
    InlineAssembly flags = {.has_side_effects = accept_word(lexer, "sideeffect")};
    flags.aligns_stack = accept_word(lexer, "alignstack");
    flags.is_intel_dialect = accept_word(lexer, "inteldialect");
    flags.may_unwind = accept_word(lexer, "unwind");
    String text = expect_string(lexer, parser->scratch);
    expect(lexer, ',');
    return import_inline_assembly(parser->importer, text, expect_string(lexer, parser->scratch), flags);
}

static Value parse_aggregate(Parser *parser, Type type) {
    Lexer *lexer = &parser->lexer;
    bool has_angle = accept(lexer, '<');
    char close = accept(lexer, '{') ? '}' : has_angle ? '>' : ']';
    if (close == ']') expect(lexer, '[');
    bool is_struct = type_kind(type) == KIND_STRUCT;
    bool suits = close == '}'   ? is_struct && aggregate_of(parser->importer->module, type)->is_packed == has_angle
                 : close == '>' ? type_is_vector(type)
                                : type_kind(type) == KIND_ARRAY;
    if (!suits) FAIL_AT_TOKEN(lexer, "these brackets do not suit the constant's type");
    Value room[16];
    ValueVector members = {room, 0, COUNT_OF(room)};
    while (list_continues(lexer, close, !members.count))
        vector_push(parser->scratch, &members, parse_typed_constant(parser));
    if (is_struct && has_angle) expect(lexer, '>');
    return import_aggregate(parser->importer, type, members.items, members.count);
}

unsigned parse_flags(Parser *parser, Opcode opcode) {
    Lexer *lexer = &parser->lexer;
    bool is_float = (opcode >= OP_FADD && opcode <= OP_FCMP) || opcode == OP_FPTRUNC || opcode == OP_FPEXT ||
                    opcode == OP_PHI || opcode == OP_SELECT || opcode == OP_CALL;
    unsigned flags = 0;
    for (uint32_t flag;; flags |= flag) {
        Mark start = lexer->token.start;
        if (!accept_listed(lexer,
                           is_float              ? WORDS_FLOAT_FLAG
                           : opcode == OP_PTRADD ? WORDS_ADDRESS_FLAG
                                                 : WORDS_INTEGER_FLAG,
                           &flag))
            return flags;
        if (flag & ~legal_promises(&(Instruction){(uint8_t)opcode, .type = TYPE_FLOAT}))
            fail_at(position_of(lexer, start), "'%s' cannot have this flag", opcode_name(opcode));
    }
}

MemberPath parse_member_path(Parser *parser) {
    MemberPath path = {0};
    while (accept_operand_comma(parser)) vector_push(parser->scratch, &path, expect_unsigned(&parser->lexer));
    return path;
}

static Value parse_address(Parser *parser, unsigned flags) {
    Lexer *lexer = &parser->lexer;
    Type element = parse_type(parser);
    Value room[8];
    ValueVector operands = {room, 0, COUNT_OF(room)};
    do {
        expect(lexer, ',');
        accept_word(lexer, "inrange");
        vector_push(parser->scratch, &operands, parse_typed_constant(parser));
    } while (lexer->token.kind != ')');
    return import_getelementptr(parser->importer, flags, element, operands.items, operands.count);
}

static Value parse_next_constant(Parser *parser) {
    expect(&parser->lexer, ',');
    return parse_typed_constant(parser);
}

// What stands in an expression's parentheses.
static Value parse_operation(Parser *parser, uint32_t opcode, unsigned flags, unsigned predicate) {
    Importer *importer = parser->importer;
    if (opcode == OP_PTRADD) return parse_address(parser, flags);
    Value first = parse_typed_constant(parser);
    if (opcode == PSEUDO_POINTER_TO_ADDRESS || opcode_has(opcode, TRAIT_CAST)) {
        expect_word(&parser->lexer, "to");
        Type type = parse_type(parser);
        return opcode < OPCODE_COUNT ? import_cast(importer, opcode, flags, first, type)
                                     : import_address_cast(importer, first, type);
    }
    if (opcode == OP_FNEG)
        return import_instruction(importer, make_unary(OP_FNEG, type_of(importer->function, first), first));
    Value second = opcode == OP_EXTRACT_VALUE ? NO_VALUE : parse_next_constant(parser);
    switch (opcode) {
    case OP_EXTRACT_VALUE:
    case OP_INSERT_VALUE: {
        MemberPath path = parse_member_path(parser);
        return second.index ? import_insert_value(importer, first, second, path.items, path.count)
                            : import_extract_value(importer, first, path.items, path.count);
    }
    case OP_ICMP:
    case OP_FCMP: return import_compare(importer, opcode, predicate, flags, first, second);
    case OP_SELECT: return import_select(importer, flags, first, second, parse_next_constant(parser));
    case OP_EXTRACT_ELEMENT: return import_extract_element(importer, first, second);
    case OP_INSERT_ELEMENT: return import_insert_element(importer, first, second, parse_next_constant(parser));
    case OP_SHUFFLE: return import_shuffle(importer, first, second, parse_next_constant(parser));
    default: return import_binary(importer, opcode, flags, first, second);
    }
}

static Value parse_expression(Parser *parser) {
    Lexer *lexer = &parser->lexer;
    uint32_t opcode = OP_ERASED;
    if (is_word(lexer, "dso_local_equivalent") || is_word(lexer, "no_cfi") || is_word(lexer, "ptrauth"))
        FAIL_AT_TOKEN(lexer, "the constant '%.*s' is not supported", STRING_ARGUMENTS(lexer->token.text));
    look_up_word(WORDS_INSTRUCTION, lexer->token.text, &opcode);
    if (opcode != PSEUDO_POINTER_TO_ADDRESS && (!opcode_has(opcode, TRAIT_PURE) || opcode == OP_FREEZE))
        fail_expected(lexer, "a value");
    next_token(lexer);
    unsigned flags = opcode < OPCODE_COUNT ? parse_flags(parser, opcode) : 0;
    unsigned predicate = opcode == OP_ICMP || opcode == OP_FCMP ? parse_predicate(parser, opcode) : 0;
    if (accept_word(lexer, "inrange") && lexer->token.kind == '(') skip_brackets(lexer);
    expect(lexer, '(');
    Value value = parse_operation(parser, opcode, flags, predicate);
    expect(lexer, ')');
    return value;
}

static Value parse_word_constant(Parser *parser, Type type) {
    Lexer *lexer = &parser->lexer;
    Function *function = parser->importer->function;
    if (type_is_pointer(type) && accept_word(lexer, "null")) return zero_constant(function, type);
    if (accept_word(lexer, "true")) return boolean_constant(function, true);
    if (accept_word(lexer, "false")) return boolean_constant(function, false);
    if (accept_word(lexer, "poison")) return poison_constant(function, type);
    if (accept_word(lexer, "undef")) return undef_constant(function, type);
    if (accept_word(lexer, type_kind(type) == KIND_TOKEN ? "none" : "zeroinitializer"))
        return zero_constant(function, type);
    if (accept_word(lexer, "blockaddress")) return parse_block_address(parser);
    if (accept_word(lexer, "c")) {
        String bytes = expect_string(lexer, parser->scratch);
        return import_data(parser->importer, array_type(function->module, TYPE_I8, bytes.length), bytes);
    }
    if (!accept_word(lexer, "splat")) return parse_expression(parser);
    expect(lexer, '(');
    Value lane = parse_typed_constant(parser);
    expect(lexer, ')');
    return import_splat(parser->importer, lane, type);
}

static Value parse_compound(Parser *parser, Type type) {
    TokenKind kind = parser->lexer.token.kind;
    if (kind != TOKEN_WORD && kind != '[' && kind != '{' && kind != '<') fail_expected(&parser->lexer, "a constant");
    if (type_kind(type) == KIND_LABEL || type_kind(type) == KIND_METADATA)
        FAIL_AT_TOKEN(&parser->lexer, "a constant cannot have this type");
    bool made_constants = parser->importer->makes_constant;
    parser->importer->makes_constant = true;
    enter_nesting(parser);
    Value value = kind == TOKEN_WORD ? parse_word_constant(parser, type) : parse_aggregate(parser, type);
    parser->level--;
    parser->importer->makes_constant = made_constants;
    return value;
}

Value parse_constant(Parser *parser, Type type) {
    Lexer *lexer = &parser->lexer;
    const Token *token = &lexer->token;
    Function *function = parser->importer->function;
    if (token->kind == TOKEN_INTEGER || token->kind == TOKEN_FLOAT || is_hexadecimal_integer(token)) {
        Value number = token->kind == TOKEN_FLOAT ? read_float(parser, type) : read_integer(parser, type);
        next_token(lexer);
        return number;
    }
    Mark start = token->start;
    Value value =
        token->kind == TOKEN_GLOBAL ? global_constant(function, parse_global(parser), 0) : parse_compound(parser, type);
    if (!SAME(type_of(function, value), type))
        fail_at(position_of(lexer, start), "this constant has another type than is given for it");
    return value;
}

Value parse_typed_constant(Parser *parser) {
    return parse_constant(parser, parse_value_type(parser));
}

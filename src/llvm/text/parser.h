// The text reader. A first pass finds where each top-level entity starts, skipping whatever lies in brackets. They are
// then parsed in the order in which they depend on each other, so nothing outside a body is ever referred to before it
// exists, and each body is left until it is asked for.
#pragma once

#include "llvm/import/importer.h"
#include "llvm/text/names.h"
#include "llvm/words.h"

void read_text_module(Input *input);

// Appends the attributes that `text` spells, as the `other` field of a signature does.
void parse_attribute_text(Module *module, String text, Arena *arena, AttributeVector *list);

// The rest is shared among the reader's files.

typedef struct {
    Token name;
    Mark definition; // after the word `type`
    Mark end;        // the token after it, once it is parsed
    AnyType type;
} NamedType;

typedef struct {
    Mark parameters, body;
    size_t length; // in bytes
} TextBody;

typedef struct {
    NameTable type_numbers;
    VECTOR(NamedType) types;
    NameTable symbols;
    NameTable nodes; // counted from 1, after `before_nodes`
    Metadata before_nodes;
    IntegerMap group_numbers;
    VECTOR(AttributeSet) groups;
    StringMap address_labels; // by the symbol's index and the block's name; see block_key
    VECTOR(TextBody) bodies;  // a BodySource's `start` is an index here
    uint32_t code_address_space;
} TextFile;

// A name that was used before it was defined.
typedef struct {
    Mark name;
    uint32_t index; // of the value that stands in for it, or of the label
    bool is_label;
} EarlyUse;

typedef struct {
    Lexer lexer;
    TextFile *file;
    Importer *importer;
    Arena *scratch;
    unsigned level;     // of the recursion
    bool defines_types; // named types are being defined, and may not be known yet

    // In a body.
    NameTable values, labels; // a label's entry is one more than its index
    VECTOR(EarlyUse) early_uses;
    uint64_t next_number;
    bool is_after_comma; // the comma before an instruction's attachments has been read
    ValueVector operands;
    LabelVector targets;
    VECTOR(Type) argument_types;
    VECTOR(Parameter) argument_attributes;
} Parser;

static inline Parser make_parser(Importer *importer) {
    const Input *input = importer->input;
    return (Parser){make_lexer(input->file_name, input->contents), input->reader, importer, importer->scratch};
}

// Makes the current token the place of errors that the importer finds.
static inline void note_position(const Parser *parser) {
    current_activity()->position = position_of(&parser->lexer, parser->lexer.token.start);
}

static inline void enter_nesting(Parser *parser) {
    if (++parser->level > MAXIMUM_NESTING)
        FAIL_AT_TOKEN(&parser->lexer, "this is nested more than %d deep", MAXIMUM_NESTING);
}

// Consumes a word of the vocabulary, if one is next, and sets `number`.
static inline bool accept_listed(Lexer *lexer, Vocabulary vocabulary, uint32_t *number) {
    if (lexer->token.kind != TOKEN_WORD || !look_up_word(vocabulary, lexer->token.text, number)) return false;
    next_token(lexer);
    return true;
}

static inline uint32_t expect_listed(Lexer *lexer, Vocabulary vocabulary, const char *what) {
    uint32_t number;
    if (!accept_listed(lexer, vocabulary, &number)) fail_expected(lexer, what);
    return number;
}

static inline uint32_t optional_listed(Lexer *lexer, Vocabulary vocabulary) {
    uint32_t number = 0;
    accept_listed(lexer, vocabulary, &number);
    return number;
}

// types.c

AnyType parse_any_type(Parser *parser);
Type parse_type(Parser *parser);
Type parse_value_type(Parser *parser); // not void
void define_named_type(Parser *parser, NamedType *named);

// 0 unless `addrspace` is next.
uint32_t parse_address_space(Parser *parser);
uint32_t parse_code_address_space(Parser *parser); // where none is written, that of the data layout

// The address space that a data layout gives to allocas ('A'), globals ('G') or code ('P').
uint32_t named_address_space(String layout, char letter);

// attributes.c

void parse_attributes(Parser *parser, AttributeSet *set);
Parameter parse_parameter_attributes(Parser *parser);
uint64_t parse_convention(Parser *parser);

// constants.c

Value parse_constant(Parser *parser, Type type);
Value parse_typed_constant(Parser *parser);
Value parse_inline_assembly(Parser *parser);

// The symbol that the current token names; null if there is none.
Symbol *find_global(const Parser *parser);

// The key of `address_labels`.
String block_key(const Symbol *function, const Token *block, Arena *arena);

// The flags that may follow an opcode.
unsigned parse_flags(Parser *parser, Opcode opcode);

typedef VECTOR(uint64_t) MemberPath;

// The indices of extractvalue and insertvalue, each after a comma.
MemberPath parse_member_path(Parser *parser);

// Consumes a comma unless attachments follow it.
static inline bool accept_operand_comma(Parser *parser) {
    if (parser->is_after_comma || !accept(&parser->lexer, ',')) return false;
    parser->is_after_comma = parser->lexer.token.kind == TOKEN_METADATA;
    return !parser->is_after_comma;
}

// metadata.c

// Any operand of a node.
Metadata parse_metadata(Parser *parser);

// What follows `!N =`.
void define_numbered_node(Parser *parser, Metadata name);

// A kind and a node.
void parse_symbol_attachment(Parser *parser, Symbol *model);

// The argument of a call or debug record, after the word `metadata`: a value, or an OP_METADATA constant.
Value parse_metadata_argument(Parser *parser);

// globals.c

typedef struct {
    Symbol model;
    Symbol *symbol;
    Mark rest;        // where parse_global_rest goes on
    Mark parameters;  // of a function
    Mark attachments; // of a declaration of one
} TextGlobal;

// Parses as much as declare_global needs, and declares the symbol.
TextGlobal parse_global_start(Parser *parser, Input *input);

// Defines the symbol. It stops at the brace that opens a body.
void parse_global_rest(Parser *parser, Input *input, TextGlobal *global);

// A function's parameters in their parentheses. In a body, this defines their names.
FunctionType parse_parameters(Parser *parser, Type result, AttributeList *attributes);

// body.c

Value parse_value(Parser *parser, Type type);
Value parse_typed_value(Parser *parser);
Label parse_label_name(Parser *parser);

// Defines `name`, or the next number if that is not a local's token.
void define_value(Parser *parser, Token name, Value value);

void read_text_body(Importer *importer, const BodySource *source);

// instructions.c

unsigned parse_predicate(Parser *parser, Opcode opcode);

// All but the result's name and the attachments.
Value parse_instruction(Parser *parser);

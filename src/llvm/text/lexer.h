// Splits IR text into tokens, and holds the helpers with which the parser consumes them.
#pragma once

#include "base/failure.h"
#include "base/text.h"

// Punctuation is its own character.
typedef enum {
    TOKEN_END = 128,
    TOKEN_INVALID,
    TOKEN_WORD,
    TOKEN_LABEL, // a word, number or string, with the colon after it
    TOKEN_INTEGER,
    TOKEN_FLOAT,
    TOKEN_STRING,
    TOKEN_ELLIPSIS,
    TOKEN_LOCAL,    // %
    TOKEN_GLOBAL,   // @
    TOKEN_COMDAT,   // $
    TOKEN_METADATA, // ! and a name or number
    TOKEN_HASH,     // # and a name or number
    TOKEN_SUMMARY,  // ^
} TokenKind;

// A place to which a lexer can return.
typedef struct {
    const char *at;
    const char *line_start;
    uint32_t line;
} Mark;

typedef struct {
    TokenKind kind;
    bool is_number;  // its text is all digits, perhaps after a minus sign
    bool is_large;   // those do not fit in 64 bits
    uint64_t number; // their low 64 bits, negated after a minus sign
    String text;     // without its sigil, quotes or colon, and with its escapes
    Mark start;
} Token;

typedef struct {
    const char *file_name;
    const char *end;
    const char *safe_end; // a token that starts before it ends before `end`, and is read without checks
    Mark next;
    Token token;
} Lexer;

static inline Lexer make_lexer(const char *file_name, String text) {
    bool ends_line = text.length && text.data[text.length - 1] == '\n';
    return (Lexer){file_name, text.data + text.length, ends_line ? text.data + text.length - 1 : text.data};
}

void next_token(Lexer *lexer);

static inline void return_to(Lexer *lexer, Mark mark) {
    lexer->next = mark;
    next_token(lexer);
}

// Passes from the current token, an opening bracket, to the token after its partner. Brackets of other kinds do not
// count.
void skip_brackets(Lexer *lexer);

static inline Position position_of(const Lexer *lexer, Mark mark) {
    return (Position){lexer->file_name, mark.line, (uint32_t)(mark.at - mark.line_start) + 1};
}

#define FAIL_AT_TOKEN(lexer, ...) fail_at(position_of(lexer, (lexer)->token.start), __VA_ARGS__)

// Says what was expected, and what was found.
_Noreturn void fail_expected(const Lexer *lexer, const char *what);

// With its escapes replaced. It is borrowed from the input if there are none.
String token_text(const Token *token, Arena *arena);

static inline bool accept(Lexer *lexer, TokenKind kind) {
    if (lexer->token.kind != kind) return false;
    next_token(lexer);
    return true;
}

static inline void expect(Lexer *lexer, char punctuation) {
    if (UNLIKELY(!accept(lexer, (TokenKind)punctuation))) fail_expected(lexer, (char[]){'\'', punctuation, '\'', '\0'});
}

static ALWAYS_INLINE bool is_word(const Lexer *lexer, const char *word) {
    return lexer->token.kind == TOKEN_WORD && string_is(lexer->token.text, word);
}

static ALWAYS_INLINE bool accept_word(Lexer *lexer, const char *word) {
    if (!is_word(lexer, word)) return false;
    next_token(lexer);
    return true;
}

_Noreturn void fail_expected_word(const Lexer *lexer, const char *word);

static ALWAYS_INLINE void expect_word(Lexer *lexer, const char *word) {
    if (!accept_word(lexer, word)) fail_expected_word(lexer, word);
}

String expect_string(Lexer *lexer, Arena *arena);
uint64_t expect_unsigned(Lexer *lexer);

// For a list that `close` ends: whether another item follows. `is_first` says whether it needs no comma.
static inline bool list_continues(Lexer *lexer, char close, bool is_first) {
    if (accept(lexer, (TokenKind)close)) return false;
    if (!is_first) expect(lexer, ',');
    return true;
}

// -1 for another character.
int hexadecimal_digit(char character);

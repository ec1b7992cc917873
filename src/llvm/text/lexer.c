// The lexer. What it cannot read is an invalid token, which the parser reports along with what it expected.
#include "llvm/text/lexer.h"

#include <stdio.h>

enum { CLASS_NAME = 1, CLASS_DIGIT = 2, CLASS_LETTER = 4, CLASS_PUNCTUATION = 8, CLASS_SIGIL = 16 };

// clang-format off
static const uint8_t CLASSES[256] = {
    ['a' ... 'z'] = CLASS_NAME | CLASS_LETTER, ['A' ... 'Z'] = CLASS_NAME | CLASS_LETTER,
    ['0' ... '9'] = CLASS_NAME | CLASS_DIGIT,
    ['_'] = CLASS_NAME, ['.'] = CLASS_NAME, ['$'] = CLASS_NAME, ['-'] = CLASS_NAME,
    [','] = CLASS_PUNCTUATION, ['='] = CLASS_PUNCTUATION, ['('] = CLASS_PUNCTUATION, [')'] = CLASS_PUNCTUATION,
    ['['] = CLASS_PUNCTUATION, [']'] = CLASS_PUNCTUATION, ['{'] = CLASS_PUNCTUATION, ['}'] = CLASS_PUNCTUATION,
    ['%'] = CLASS_SIGIL, ['@'] = CLASS_SIGIL, ['!'] = CLASS_SIGIL, ['#'] = CLASS_SIGIL, ['^'] = CLASS_SIGIL};
// clang-format on

static const uint8_t SIGIL_KINDS[] = {
    ['%'] = TOKEN_LOCAL, ['@'] = TOKEN_GLOBAL, ['!'] = TOKEN_METADATA, ['#'] = TOKEN_HASH, ['^'] = TOKEN_SUMMARY};

static inline unsigned class_of(const char *at) {
    return CLASSES[(uint8_t)*at];
}

static inline bool has_class(const Lexer *lexer, const char *at, unsigned class) {
    return at < lexer->end && (class_of(at) & class);
}

static inline const char *skip_class(const Lexer *lexer, const char *at, unsigned class) {
    while (has_class(lexer, at, class)) at++;
    return at;
}

static inline char character_at(const Lexer *lexer, const char *at) {
    return at < lexer->end ? *at : '\0';
}

static inline void begin_line(Lexer *lexer, const char *start) {
    lexer->next.line++;
    lexer->next.line_start = start;
}

static void count_lines(Lexer *lexer, const char *start, const char *end) {
    while ((start = memchr(start, '\n', (size_t)(end - start)))) begin_line(lexer, ++start);
}

// Returns the end of the comment that starts at `at`, or `at` if none does.
static const char *skip_comment(Lexer *lexer, const char *at) {
    if (*at == ';') {
        while (at < lexer->end && *at != '\n' && *at != '\r') at++;
        return at;
    }
    if (character_at(lexer, at + 1) != '*') return at;
    const char *close = memmem(at + 2, (size_t)(lexer->end - at) - 2, "*/", 2);
    if (!close)
        fail_at(position_of(lexer, (Mark){at, lexer->next.line_start, lexer->next.line}), "a comment is not closed");
    count_lines(lexer, at, close);
    return close + 2;
}

// Returns the closing quote, or null.
static const char *skip_string(Lexer *lexer, const char *open) {
    const char *close = memchr(open + 1, '"', (size_t)(lexer->end - open - 1));
    if (close) count_lines(lexer, open, close);
    return close;
}

static inline const char *skip_space(Lexer *lexer, const char *at) {
    for (; at < lexer->end; at++) {
        while (lexer->end - at > 8 && !memcmp(at, "        ", 8)) at += 8; // as before the comment on a label
        char character = *at;
        if (character == ' ') continue;
        if (character == '\n') {
            begin_line(lexer, at + 1);
        } else if (character == ';' || character == '/') {
            const char *after = skip_comment(lexer, at);
            if (after == at) break;
            at = after - 1;
        } else if (character < '\t' || character > '\r') {
            break;
        }
    }
    return at;
}

static inline const char *read_digits(Lexer *lexer, const char *at) {
    Token *token = &lexer->token;
    uint64_t number = 0;
    for (; has_class(lexer, at, CLASS_DIGIT); at++) {
        token->is_large |= __builtin_mul_overflow(number, 10, &number);
        token->is_large |= __builtin_add_overflow(number, (uint64_t)(*at - '0'), &number);
    }
    token->number = number;
    token->is_number = true;
    return at;
}

static const char *read_string(Lexer *lexer, const char *open, TokenKind kind) {
    const char *close = skip_string(lexer, open);
    lexer->token.kind = close ? kind : TOKEN_INVALID;
    if (!close) return open + 1;
    lexer->token.text = (String){open + 1, (size_t)(close - open - 1)};
    if (kind != TOKEN_STRING || character_at(lexer, close + 1) != ':') return close + 1;
    lexer->token.kind = TOKEN_LABEL;
    return close + 2;
}

// What follows a sigil. With nothing there, the sigil is punctuation.
static inline const char *read_name(Lexer *lexer, const char *start, TokenKind kind) {
    const char *at = start;
    if (has_class(lexer, at, CLASS_DIGIT)) {
        at = read_digits(lexer, at);
    } else if (kind == TOKEN_METADATA) {
        while (has_class(lexer, at, CLASS_NAME) || character_at(lexer, at) == '\\') at++;
    } else if (character_at(lexer, at) == '"') {
        return read_string(lexer, at, kind);
    } else {
        at = skip_class(lexer, at, CLASS_NAME);
    }
    lexer->token.kind = at == start ? (TokenKind)start[-1] : kind;
    lexer->token.text = (String){start, (size_t)(at - start)};
    return at;
}

// `end` is where a name that started here would end. An exponent's plus sign lies beyond that.
static const char *read_number(Lexer *lexer, const char *start, const char *end) {
    Token *token = &lexer->token;
    const char *digits = start + (*start == '-' || *start == '+');
    const char *after = read_digits(lexer, digits);
    if (*start == '-') token->number = -token->number;
    if (after == end) {
        token->kind = TOKEN_INTEGER;
        return end;
    }
    token->is_number = false;
    if (*after != '.' && (*after != 'x' || *digits != '0' || after != digits + 1)) {
        token->kind = *after == 'x' ? TOKEN_INTEGER : TOKEN_INVALID; // as in `[4x i32]`
        return *after == 'x' ? after : end;
    }
    token->kind = TOKEN_FLOAT;
    if (*after == '.' && (end[-1] | 32) == 'e' && character_at(lexer, end) == '+')
        end = skip_class(lexer, end + 1, CLASS_DIGIT);
    return end;
}

// A word, number or label.
static inline const char *read_bare(Lexer *lexer, const char *start) {
    Token *token = &lexer->token;
    const char *end = skip_class(lexer, start + 1, CLASS_NAME);
    token->kind = TOKEN_WORD;
    if (character_at(lexer, end) == ':') {
        token->kind = TOKEN_LABEL;
        if (skip_class(lexer, start, CLASS_DIGIT) == end) read_digits(lexer, start);
    } else if (*start <= '9') {
        if (has_class(lexer, start + (*start == '-' || *start == '+'), CLASS_DIGIT))
            end = read_number(lexer, start, end);
        if (*start == '$') return read_name(lexer, start + 1, TOKEN_COMDAT);
        if (string_is((String){start, (size_t)(end - start)}, "...")) token->kind = TOKEN_ELLIPSIS;
    }
    token->text = (String){start, (size_t)(end - start)};
    return end + (token->kind == TOKEN_LABEL);
}

static inline const char *read_token(Lexer *lexer, const char *at) {
    if (has_class(lexer, at, CLASS_NAME) || *at == '+') return read_bare(lexer, at);
    if (class_of(at) & CLASS_SIGIL) return read_name(lexer, at + 1, SIGIL_KINDS[(uint8_t)*at]);
    if (*at == '"') return read_string(lexer, at, TOKEN_STRING);
    lexer->token.kind = *at > ' ' && *at <= '~' ? (TokenKind)*at : TOKEN_INVALID;
    return at + 1;
}

// Reads what nearly all tokens are: punctuation, and a plain name or short number with or without a sigil. Returns
// false for any other. `start` must not lie beyond `safe_end`.
static ALWAYS_INLINE bool read_common_token(Lexer *lexer, const char *start) {
    enum { MOST_DIGITS = 18 };
    unsigned class = class_of(start);
    const char *text = start + !!(class & (CLASS_SIGIL | CLASS_PUNCTUATION)), *end = text;
    TokenKind kind = TOKEN_WORD;
    uint64_t number = 0;
    bool is_number = false;
    if (class & CLASS_PUNCTUATION) {
        kind = (TokenKind)*start;
    } else {
        if (class_of(text) & CLASS_DIGIT) {
            do number = number * 10 + (uint64_t)(*end - '0');
            while (class_of(++end) & CLASS_DIGIT);
            if (end - text > MOST_DIGITS || class_of(end) & CLASS_NAME) return false;
            kind = TOKEN_INTEGER;
            is_number = true;
        } else {
            if (!(class_of(text) & CLASS_LETTER)) return false;
            while (class_of(++end) & CLASS_NAME) continue;
        }
        if (UNLIKELY(*end == ':' || *end == '\\')) return false;
        if (class & CLASS_SIGIL) kind = SIGIL_KINDS[(uint8_t)*start];
    }
    lexer->token = (Token){kind,
                           is_number,
                           false,
                           number,
                           {text, (size_t)(end - text)},
                           {start, lexer->next.line_start, lexer->next.line}};
    lexer->next.at = end;
    return true;
}

static NEVER_INLINE void read_any_token(Lexer *lexer) {
    const char *at = lexer->next.at = skip_space(lexer, lexer->next.at);
    if (at < lexer->safe_end && read_common_token(lexer, at)) return;
    lexer->token = (Token){TOKEN_END, .start = lexer->next};
    if (at < lexer->end) lexer->next.at = read_token(lexer, at);
}

void next_token(Lexer *lexer) {
    const char *at = lexer->next.at;
    if (at < lexer->safe_end && *at == '\n') {
        begin_line(lexer, ++at);
        while (*at == ' ') at++;
        lexer->next.at = at;
    }
    if (at >= lexer->safe_end || !read_common_token(lexer, at + (*at == ' '))) read_any_token(lexer);
}

// Passes over the whole lines from `start` that have neither bracket, no string and no comment of several lines. They
// are most of the text, so it goes sixteen characters at a time.
static const char *skip_plain_lines(Lexer *lexer, const char *start, char open, char close) {
    typedef char Characters __attribute__((vector_size(16)));
    typedef uint64_t Halves __attribute__((vector_size(16)));
    const uint64_t ones = UINT64_MAX / 255;
    uint64_t lines = 0;
    const char *at = start;
    for (Characters next; (size_t)(lexer->end - at) >= sizeof next; at += sizeof next) {
        memcpy(&next, at, sizeof next);
        Halves stops = (Halves)((next == open) | (next == close) | (next == '"') | (next == '/'));
        if (stops[0] | stops[1]) break;
        Halves breaks = (Halves)(next == '\n') & ones;
        lines += (breaks[0] + breaks[1]) * ones >> 56;
    }
    if (!lines) return start;
    lexer->next.line += (uint32_t)lines;
    return lexer->next.line_start = (const char *)memrchr(start, '\n', (size_t)(at - start)) + 1;
}

void skip_brackets(Lexer *lexer) {
    char open = (char)lexer->token.kind, close = open == '(' ? ')' : open == '[' ? ']' : '}';
    const char *at = lexer->next.at;
    for (size_t depth = 1; depth;) {
        if (at == lexer->end || (*at == '"' && !(at = skip_string(lexer, at))))
            FAIL_AT_TOKEN(lexer, "the input ends before this '%c' is closed", open);
        if (*at == '\n') {
            begin_line(lexer, at + 1);
            at = skip_plain_lines(lexer, at + 1, open, close);
        } else if (*at == ';' || *at == '/') {
            const char *after = skip_comment(lexer, at);
            at = MAX(after, at + 1);
        } else {
            depth = depth + (*at == open) - (*at == close);
            at++;
        }
    }
    lexer->next.at = at;
    next_token(lexer);
}

_Noreturn void fail_expected(const Lexer *lexer, const char *what) {
    enum { LONGEST_QUOTE = 40 };
    const char *start = lexer->token.start.at;
    if (lexer->token.kind == TOKEN_END) FAIL_AT_TOKEN(lexer, "expected %s, but the input ends", what);
    if (lexer->token.kind == TOKEN_INVALID && *start == '"') FAIL_AT_TOKEN(lexer, "a string is not closed");
    int length = 0;
    while (start + length < lexer->next.at && length < LONGEST_QUOTE && start[length] >= ' ' && start[length] <= '~')
        length++;
    if (!length) FAIL_AT_TOKEN(lexer, "expected %s, but found the byte 0x%02x", what, (uint8_t)*start);
    FAIL_AT_TOKEN(lexer, "expected %s, but found '%.*s'", what, length, start);
}

int hexadecimal_digit(char character) {
    if (character >= '0' && character <= '9') return character - '0';
    return (character | 32) >= 'a' && (character | 32) <= 'f' ? (character | 32) - 'a' + 10 : -1;
}

String token_text(const Token *token, Arena *arena) {
    String text = token->text;
    if (!text.length || !memchr(text.data, '\\', text.length)) return text;
    char *bytes = arena_allocate(arena, text.length);
    size_t length = 0;
    for (size_t index = 0; index < text.length; index++) {
        const char *at = text.data + index;
        size_t rest = text.length - index - 1;
        bytes[length++] = *at;
        if (*at != '\\') continue;
        if (rest >= 1 && at[1] == '\\') {
            index++;
        } else if (rest >= 2 && hexadecimal_digit(at[1]) >= 0 && hexadecimal_digit(at[2]) >= 0) {
            bytes[length - 1] = (char)(hexadecimal_digit(at[1]) << 4 | hexadecimal_digit(at[2]));
            index += 2;
        }
    }
    return (String){bytes, length};
}

_Noreturn void fail_expected_word(const Lexer *lexer, const char *word) {
    char quoted[32];
    snprintf(quoted, sizeof quoted, "'%s'", word);
    fail_expected(lexer, quoted);
}

String expect_string(Lexer *lexer, Arena *arena) {
    if (lexer->token.kind != TOKEN_STRING) fail_expected(lexer, "a string");
    String text = token_text(&lexer->token, arena);
    next_token(lexer);
    return text;
}

uint64_t expect_unsigned(Lexer *lexer) {
    const Token *token = &lexer->token;
    if (token->kind != TOKEN_INTEGER || token->is_large || token->text.data[0] == '-')
        fail_expected(lexer, "an unsigned number of up to 64 bits");
    uint64_t number = token->number;
    next_token(lexer);
    return number;
}

// Reads the words, numbers and strings of one statement. Each function skips the space before what it reads.
#pragma once

#include "base/failure.h"
#include "base/text.h"

typedef struct {
    const char *at, *end;
} Scanner;

static inline bool is_decimal_digit(int character) {
    return (unsigned)(character - '0') < 10;
}

static inline bool is_name_start(int character) {
    return (unsigned)((character | 0x20) - 'a') < 26 || character == '_' || character == '.' || character == '$' ||
           character >= 0x80;
}

static inline bool is_name_part(int character) {
    return is_name_start(character) || is_decimal_digit(character);
}

static inline int to_lowercase(int character) {
    return (unsigned)(character - 'A') < 26 ? character | 0x20 : character;
}

// The character `distance` after the next, with no space skipped; 0 past the end.
static inline int scan_ahead(const Scanner *scanner, size_t distance) {
    return distance < (size_t)(scanner->end - scanner->at) ? (uint8_t)scanner->at[distance] : 0;
}

// The next character, which stays unread; 0 at the end.
static inline int scan_peek(Scanner *scanner) {
    for (; scanner->at != scanner->end; scanner->at++)
        if ((uint8_t)*scanner->at > ' ') return (uint8_t)*scanner->at;
    return 0;
}

static inline bool scan_accept(Scanner *scanner, char character) {
    if (scan_peek(scanner) != character) return false;
    scanner->at++;
    return true;
}

// Empty if no name comes next.
static inline String scan_name(Scanner *scanner) {
    bool is_name = is_name_start(scan_peek(scanner));
    const char *start = scanner->at;
    while (is_name && is_name_part(scan_ahead(scanner, 0))) scanner->at++;
    return (String){start, (size_t)(scanner->at - start)};
}

// Whether `text` is `lowercase`, in either case.
bool is_word(String text, const char *lowercase);

// Reads the name `lowercase`, in either case, if it comes next.
bool scan_accept_word(Scanner *scanner, const char *lowercase);

// All up to the next space or comma.
String scan_until_separator(Scanner *scanner);

// All that is left, without space at either end.
String scan_rest(Scanner *scanner);

// The functions below refuse what they do not expect.

void scan_expect(Scanner *scanner, char character);
String scan_expect_name(Scanner *scanner, const char *meaning);

// The value of a digit in any base up to 16; 16 for another character.
unsigned digit_value(int character);

// Digits in `base`, as many as there are.
uint64_t scan_digits(Scanner *scanner, unsigned base);

// One character of a string or a character constant, which may be an escape.
char scan_character(Scanner *scanner);

// A string in double quotes. The result ends in a zero byte that its length does not count.
String scan_string(Scanner *scanner, Arena *arena);

// A floating-point number, rounded to a float first if `is_single`. Returns false, having read nothing, if none is
// next.
bool scan_float(Scanner *scanner, bool is_single, double *value);

// Fails with "expected MEANING", at the next character, which it quotes.
_Noreturn void scan_fail(Scanner *scanner, const char *meaning);

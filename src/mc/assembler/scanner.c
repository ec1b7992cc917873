// Words, numbers and strings.
#include "mc/assembler/scanner.h"

#include <stdlib.h>

bool is_word(String text, const char *lowercase) {
    for (size_t index = 0; index < text.length; index++)
        if (!lowercase[index] || to_lowercase(text.data[index]) != lowercase[index]) return false;
    return !lowercase[text.length];
}

bool scan_accept_word(Scanner *scanner, const char *lowercase) {
    Scanner after = *scanner;
    if (!is_word(scan_name(&after), lowercase)) return false;
    *scanner = after;
    return true;
}

String scan_until_separator(Scanner *scanner) {
    scan_peek(scanner);
    const char *start = scanner->at;
    while (scan_ahead(scanner, 0) > ' ' && *scanner->at != ',') scanner->at++;
    return (String){start, (size_t)(scanner->at - start)};
}

String scan_rest(Scanner *scanner) {
    scan_peek(scanner);
    String rest = {scanner->at, (size_t)(scanner->end - scanner->at)};
    while (rest.length && (uint8_t)rest.data[rest.length - 1] <= ' ') rest.length--;
    scanner->at = scanner->end;
    return rest;
}

_Noreturn void scan_fail(Scanner *scanner, const char *meaning) {
    enum { LONGEST_QUOTE = 40 };
    String rest = scan_rest(scanner);
    if (!rest.length) fail_input("expected %s at the end of the statement", meaning);
    fail_input("expected %s at '%.*s'", meaning, (int)MIN(rest.length, LONGEST_QUOTE), rest.data);
}

void scan_expect(Scanner *scanner, char character) {
    if (!scan_accept(scanner, character)) scan_fail(scanner, (char[]){'\'', character, '\'', '\0'});
}

String scan_expect_name(Scanner *scanner, const char *meaning) {
    String name = scan_name(scanner);
    if (!name.length) scan_fail(scanner, meaning);
    return name;
}

unsigned digit_value(int character) {
    if (is_decimal_digit(character)) return (unsigned)(character - '0');
    unsigned letter = (unsigned)(to_lowercase(character) - 'a');
    return letter < 6 ? letter + 10 : 16;
}

uint64_t scan_digits(Scanner *scanner, unsigned base) {
    uint64_t number = 0;
    for (unsigned digit; (digit = digit_value(scan_ahead(scanner, 0))) < base; scanner->at++)
        if (__builtin_mul_overflow(number, base, &number) || __builtin_add_overflow(number, digit, &number))
            fail_input("this number does not fit in 64 bits");
    return number;
}

static char scan_code(Scanner *scanner, unsigned base, size_t most_digits) {
    unsigned code = 0;
    for (; most_digits-- && digit_value(scan_ahead(scanner, 0)) < base; scanner->at++)
        code = code * base + digit_value(*scanner->at);
    return (char)code;
}

char scan_character(Scanner *scanner) {
    if (scanner->at == scanner->end) fail_input("a closing quote is missing");
    char character = *scanner->at++;
    if (character != '\\' || scanner->at == scanner->end) return character;
    if (digit_value(*scanner->at) < 8) return scan_code(scanner, 8, 3);
    switch (character = *scanner->at++) {
    case 'a': return '\a';
    case 'b': return '\b';
    case 'f': return '\f';
    case 'n': return '\n';
    case 'r': return '\r';
    case 't': return '\t';
    case 'v': return '\v';
    case 'x':
    case 'X': return scan_code(scanner, 16, SIZE_MAX);
    default: return character;
    }
}

String scan_string(Scanner *scanner, Arena *arena) {
    if (!scan_accept(scanner, '"')) scan_fail(scanner, "a string");
    size_t length = 0;
    for (Scanner counter = *scanner; scan_ahead(&counter, 0) != '"'; length++) scan_character(&counter);
    char *bytes = arena_allocate_zeroed(arena, length + 1);
    for (size_t index = 0; index < length; index++) bytes[index] = scan_character(scanner);
    scanner->at++;
    return (String){bytes, length};
}

bool scan_float(Scanner *scanner, bool is_single, double *value) {
    enum { LONGEST_FLOAT = 1100 }; // enough for every digit of any double
    Scanner after = *scanner;
    String word = scan_until_separator(&after);
    if (!word.length || word.length > LONGEST_FLOAT) return false;
    char text[LONGEST_FLOAT + 1];
    memcpy(text, word.data, word.length);
    text[word.length] = '\0';
    char *start = text[0] == '0' && word.length > 2 && strchr("fFdDrR", text[1]) ? text + 2 : text;
    char *end;
    *value = is_single ? strtof(start, &end) : strtod(start, &end);
    if (end != text + word.length) return false;
    *scanner = after;
    return true;
}

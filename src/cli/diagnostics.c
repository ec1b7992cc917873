// Prints a diagnostic with the line that it is about. Text from the input never reaches the terminal as controls.
#include "cli/diagnostics.h"

#include <stdio.h>
#include <stdlib.h>

enum { QUOTE_WIDTH = 120 };

static bool is_continuation_byte(char byte) {
    return (byte & 0xC0) == 0x80;
}

static void print_harmlessly(String text) {
    for (size_t i = 0; i < text.length; i++) {
        unsigned char byte = (unsigned char)text.data[i];
        fputc(byte == '\t' ? ' ' : (byte < ' ' && byte != '\n') || byte == 0x7F ? '?' : byte, stderr);
    }
}

static void print_message(const char *message, bool has_colour) {
    static const struct {
        const char *label, *colour;
    } severities[] = {{"internal error:", "\033[1;31m"}, {"error:", "\033[1;31m"}, {"warning:", "\033[1;35m"}};
    for (size_t i = 0; has_colour && i < COUNT_OF(severities); i++) {
        const char *label = strstr(message, severities[i].label);
        if (!label) continue;
        print_harmlessly((String){message, (size_t)(label - message)});
        fprintf(stderr, "%s%s\033[0m", severities[i].colour, severities[i].label);
        message = label + strlen(severities[i].label);
        break;
    }
    print_harmlessly(string_from(message));
    fputc('\n', stderr);
}

static void quote_line(String text, unsigned long number, size_t column, bool has_colour) {
    if (memchr(text.data, 0, text.length)) return;
    if (string_starts_with(text, STRING("\xEF\xBB\xBF"))) text = string_drop(text, 3);
    while (--number && text.length) string_split(&text, '\n');
    String line = string_split(&text, '\n');
    if (string_ends_with(line, STRING("\r"))) line.length--;
    if (!line.length) return;

    size_t caret = MIN(column ? column - 1 : 0, line.length);
    size_t start = caret > QUOTE_WIDTH - 20 ? caret - QUOTE_WIDTH / 2 : 0, end = MIN(line.length, start + QUOTE_WIDTH);
    while (start && is_continuation_byte(line.data[start])) start--;
    while (end < line.length && is_continuation_byte(line.data[end])) end++;
    print_harmlessly((String){line.data + start, end - start});
    fputc('\n', stderr);
    for (size_t i = start; i < caret; i++)
        if (!is_continuation_byte(line.data[i])) fputc(' ', stderr);
    fputs(has_colour ? "\033[1;32m^\033[0m\n" : "^\n", stderr);
}

void print_diagnostic(Command *command, const char *message) {
    erase_progress_line(&command->progress);
    bool has_colour = errors_may_have_colour();
    print_message(message, has_colour);
    FOR_EACH(input, &command->inputs) {
        size_t length = strlen(input->name);
        if (strncmp(message, input->name, length) != 0 || message[length] != ':') continue;
        char *rest;
        unsigned long line = strtoul(message + length + 1, &rest, 10);
        if (line && *rest == ':') quote_line(input->contents, line, strtoul(rest + 1, NULL, 10), has_colour);
        break;
    }
    fflush(stderr);
}

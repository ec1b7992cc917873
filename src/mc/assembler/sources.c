// Cuts texts into statements. A statement ends at a newline or a semicolon. Comments start with '@' or "//", or with
// '#' at the start of a statement, or stand between "/*" and "*/".
#include <unistd.h>

#include "base/formats.h"
#include "base/system.h"
#include "mc/assembler/assembler.h"

enum { MAX_SOURCE_DEPTH = 200 };

String asm_checked_text(Position start, String text) {
    if (string_starts_with(text, STRING("\xef\xbb\xbf"))) text = string_drop(text, 3);
    Position file = {start.file};
    const char *format = string_starts_with(text, STRING("; ModuleID")) ? "LLVM IR" : describe_format(text);
    if (format) fail_at(file, "this is %s, not assembly text", format);
    if (text.length && memchr(text.data, '\0', text.length))
        fail_at(file, "this holds a zero byte, so it is binary, not assembly text");
    return text;
}

void asm_push_source(Assembler *assembler, Position start, String text, bool is_macro) {
    if (assembler->sources.count == MAX_SOURCE_DEPTH)
        fail_input("macros and included files may nest %d deep at most", MAX_SOURCE_DEPTH);
    if (!text.length) text = STRING("");
    vector_push(
        assembler->arena, &assembler->sources,
        (Source){start, text.data, text.data + text.length, text.data, assembler->conditionals.count, is_macro});
}

static void start_line(Source *source, const char *start) {
    if (++source->position.line == source->first_line + source->repeated_lines)
        source->position.line = source->first_line;
    source->line_start = start;
}

// A lone carriage return ends a line too.
static const char *end_of_line(const char *at, const char *end) {
    while (at != end && *at != '\n' && *at != '\r') at++;
    return at;
}

// The C preprocessor's `# 12 "file"` says where the next line came from. Any other line with '#' is a comment.
static void read_hash_line(Assembler *assembler, Source *source, Scanner line) {
    scan_accept_word(&line, "line");
    if (!is_decimal_digit(scan_peek(&line))) return;
    Scanner digits = line;
    while (is_decimal_digit(scan_ahead(&line, 0))) line.at++;
    bool is_short = line.at - digits.at < 10;
    if (!is_short || scan_peek(&line) != '"' || !memchr(line.at + 1, '"', (size_t)(line.end - line.at - 1))) return;
    source->position = (Position){scan_string(&line, assembler->arena).data, (uint32_t)scan_digits(&digits, 10) - 1};
}

static const char *skip_block_comment(Source *source, const char *at) {
    for (at += 2; source->end - at >= 2; at++) {
        if (at[0] == '*' && at[1] == '/') return at + 2;
        if (*at == '\n') start_line(source, at + 1);
    }
    fail_input("this comment never ends");
}

static const char *skip_string(const char *at, const char *end) {
    for (at++; at != end && *at != '"' && *at != '\n'; at++) at += *at == '\\' && at + 1 != end && at[1] != '\n';
    return at + (at != end && *at == '"');
}

// Finds where the statement at `at` stops: at its end, or at a comment.
static const char *find_stop(const char *at, const char *end) {
    static const bool is_special[256] = {
        ['\n'] = 1, ['\r'] = 1, [';'] = 1, ['@'] = 1, ['/'] = 1, ['"'] = 1, ['\''] = 1, ['\\'] = 1};
    while (at != end) {
        char character = *at;
        if (!is_special[(uint8_t)character]) {
            at++;
            continue;
        }
        char next = at + 1 != end ? at[1] : '\n';
        if (character == '"')
            at = skip_string(at, end);
        else if ((character == '\'' && next == '\\') || (character == '/' && next != '/' && next != '*'))
            at++;
        else if (character == '\'' || character == '\\')
            at += 1 + (next != '\n' && next != '\r');
        else
            break;
    }
    return at;
}

static bool starts_block_comment(const char *at, const char *end) {
    return end - at >= 2 && at[0] == '/' && at[1] == '*';
}

// In `.symver old, name@version`, the sign starts no comment.
static bool is_version_mark(const char *start, const char *at, const char *end) {
    return at != end && *at == '@' && string_starts_with((String){start, (size_t)(at - start)}, STRING(".symver")) &&
           (uint8_t)at[-1] > ' ';
}

// Sets the scanner to the statement at `start`, and returns where it stops. Comments inside it become spaces.
static const char *take_statement(Assembler *assembler, Source *source, const char *start) {
    const char *stop = find_stop(start, source->end);
    while (is_version_mark(start, stop, source->end)) stop = find_stop(stop + 1, source->end);
    assembler->scanner = (Scanner){start, stop};
    if (!starts_block_comment(stop, source->end)) return stop;
    Buffer joined = {.arena = assembler->arena};
    for (;;) {
        buffer_append(&joined, start, (size_t)(stop - start));
        buffer_append_byte(&joined, ' ');
        if (!starts_block_comment(stop, source->end)) break;
        start = skip_block_comment(source, stop);
        stop = find_stop(start, source->end);
    }
    assembler->scanner = (Scanner){joined.items, joined.items + joined.count};
    return stop;
}

bool asm_next_statement(Assembler *assembler) {
    Source *source = &vector_last(&assembler->sources);
    const char *start = source->next;
    if (start == source->end) return false;
    while (start != source->end && (*start == ' ' || *start == '\t')) start++;
    source->position.column = assembler->statement_column = (uint32_t)(start - source->line_start) + 1;
    current_activity()->position = source->position;

    const char *stop = start;
    if (start != source->end && *start == '#') {
        assembler->scanner = (Scanner){start, start};
        read_hash_line(assembler, source, (Scanner){start + 1, end_of_line(start, source->end)});
    } else {
        stop = take_statement(assembler, source, start);
    }
    assembler->statement_source = start;
    assembler->statement_start = assembler->scanner.at;
    if (stop != source->end && *stop == ';') {
        source->next = stop + 1;
        return true;
    }
    stop = end_of_line(stop, source->end);
    if (source->end - stop >= 2 && stop[0] == '\r' && stop[1] == '\n') stop++;
    source->next = stop + (stop != source->end);
    start_line(source, source->next);
    return true;
}

String scan_first_word(Scanner *scanner) {
    for (;;) {
        const char *start = (scan_peek(scanner), scanner->at);
        while (is_name_part(scan_ahead(scanner, 0)) || (scan_ahead(scanner, 0) && strchr("\\@", *scanner->at)))
            scanner->at++;
        String word = {start, (size_t)(scanner->at - start)};
        if (!word.length || !scan_accept(scanner, ':')) return word;
    }
}

typedef struct {
    Arena *arena;
    InputFile file;
    String copy;
} FileCopy;

static void copy_file(void *argument) {
    FileCopy *job = argument;
    job->copy = string_copy(job->arena, job->file.contents);
}

String asm_read_named_file(Assembler *assembler, const char **path) {
    const char *name = scan_string(&assembler->scanner, assembler->arena).data;
    *path = name;
    for (uint32_t index = 0; access(*path, F_OK) != 0; index++) {
        if (index == assembler->options.include_folder_count || name[0] == '/')
            fail_input("cannot find the file '%s'", name);
        *path = string_format(assembler->arena, "%s/%s", assembler->options.include_folders[index], name).data;
    }
    if (assembler->options.note_file) assembler->options.note_file(assembler->options.warning_context, *path);
    FileCopy job = {assembler->arena, input_file_open(assembler->arena, *path)};
    Failure failure;
    bool is_copied = attempt(copy_file, &job, &failure);
    input_file_close(&job.file);
    if (!is_copied) fail_again(&failure);
    return job.copy;
}

// Runs a trial link, and reads the logs and tables that GNU ld or lld gives of it.
#include "cli/cc/trial_link.h"

#include "base/map.h"
#include "obj/archive.h"

typedef struct {
    Arena *arena;
    TrialLink result;
    StringMap file_numbers;    // index + 1
    VECTOR(String) contents;   // of the files that were read
    StringMap content_numbers; // index + 1
} Reader;

// Empty unless `path` names a regular file.
static String read_file(Reader *reader, String path) {
    uint32_t *number = string_map_slot(reader->arena, &reader->content_numbers, path);
    if (!*number) {
        const char *name = string_copy(reader->arena, path).data;
        vector_push(reader->arena, &reader->contents,
                    is_same_regular_file(name, name) ? input_file_open(reader->arena, name).contents : (String){0});
        *number = reader->contents.count;
    }
    return reader->contents.items[*number - 1];
}

static LinkedFile read_linked_file(Reader *reader, String name) {
    const char *open = string_ends_with(name, STRING(")")) ? memrchr(name.data, '(', name.length) : NULL;
    if (!open) return (LinkedFile){name, .contents = read_file(reader, name)};
    String archive = {name.data, (size_t)(open - name.data)}, member = {open + 1, name.length - archive.length - 2};
    return (LinkedFile){name, archive, archive_member(read_file(reader, archive), member)};
}

static LinkedFile *find_file(Reader *reader, String name) {
    uint32_t *number = string_map_slot(reader->arena, &reader->file_numbers, name);
    if (!*number) {
        vector_push(reader->arena, &reader->result.files, read_linked_file(reader, name));
        *number = reader->result.files.count;
    }
    return &reader->result.files.items[*number - 1];
}

// With --trace, each file has a line to itself, where GNU ld may write a member as "(archive)member". The log's other
// lines give files without contents.
static void read_loaded_files(Reader *reader, String log) {
    while (log.length) {
        String name = string_split(&log, '\n');
        const char *close = string_starts_with(name, STRING("(")) ? memrchr(name.data, ')', name.length) : NULL;
        if (close) {
            String archive = {name.data + 1, (size_t)(close - name.data) - 1};
            String member = string_drop(name, archive.length + 2);
            name = string_format(reader->arena, "%.*s(%.*s)", STRING_ARGUMENTS(archive), STRING_ARGUMENTS(member));
        }
        find_file(reader, name);
    }
}

// With --verbose, GNU ld prints "opened script file PATH", and lld prints "ld.lld: PATH" for every file.
static void read_scripts(Reader *reader, String log) {
    const String opened = STRING("opened script file ");
    while (log.length) {
        String path = string_split(&log, '\n');
        if (string_starts_with(path, opened))
            path = string_drop(path, opened.length);
        else if (!string_ends_with(string_split(&path, ' '), STRING(":")))
            continue;
        String text = read_file(reader, path);
        if (text.length && !memchr(text.data, 0, text.length))
            vector_push(reader->arena, &reader->result.scripts, text);
    }
}

// GNU ld writes "malloc@@GLIBC_2.4" even for a definition that overrides the library's.
static String without_version(String symbol) {
    return string_split(&symbol, '@');
}

// A line of the table has a symbol and its first file; lines for its other files follow, indented.
static void read_cross_references(Reader *reader, String table) {
    string_split(&table, '\n');
    string_split(&table, '\n');
    for (String symbol = {0}; table.length;) {
        String line = string_split(&table, '\n');
        if (!string_starts_with(line, STRING(" "))) symbol = without_version(string_split(&line, ' '));
        while (string_starts_with(line, STRING(" "))) line = string_drop(line, 1);
        if (!line.length) continue;
        LinkedFile *file = find_file(reader, line);
        vector_push(reader->arena, &file->symbols, symbol);
    }
}

// The table is not enough: GNU ld leaves out a file whose weak definition loses, though its references remain.
static void read_object(Arena *arena, LinkedFile *file) {
    if (!is_arm_object(file->contents)) return;
    file->object = elf_read(arena, string_copy(arena, file->name).data, file->contents);
    FOR_EACH(symbol, &file->object.symbols) {
        if (symbol->binding != ELF_BINDING_LOCAL) vector_push(arena, &file->symbols, without_version(symbol->name));
    }
}

// Errors are left for the real link to report. This one may well overflow the flash that the real one fits in.
TrialLink run_trial_link(Job *job, Words inputs) {
    const char *map = temporary_path(job->arena, "trial.map"), *output = temporary_path(job->arena, "trial");
    Words words = link_driver_command(job);
    add_words(job, &words, inputs);
    // GNU ld traces the members of archives only if asked twice.
    add_word(job, &words, "-Wl,--cref,--no-demangle,--verbose,--trace,--trace,--noinhibit-exec");
    add_words(job, &words, (Words){(const char *[]){"-Xlinker", "-Map", "-Xlinker", map, "-o", output}, 6});
    String log;
    run_tool(job, words, CAPTURE_OUTPUT_AND_ERRORS, &log);

    Reader reader = {job->arena};
    String table = read_file(&reader, string_from(map));
    while (table.length && !string_is(string_split(&table, '\n'), "Cross Reference Table")) continue;
    if (!table.length) return reader.result;
    read_loaded_files(&reader, log);
    read_scripts(&reader, log);
    read_cross_references(&reader, table);
    FOR_EACH(file, &reader.result.files) read_object(job->arena, file);
    String image = read_file(&reader, string_from(output));
    if (is_elf(image)) reader.result.dynamic_symbols = elf_read(job->arena, output, image).dynamic_symbols;
    return reader.result;
}

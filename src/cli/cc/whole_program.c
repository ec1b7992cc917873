// `thimble cc -flto`. An object built so is an ordinary one that also carries its IR, so every tool can handle it.
//
// The link runs twice. The first, with the ordinary code, only asks the linker which objects and archive members it
// uses, and which files name each symbol. The IR of those files is then compiled as one program, in which a symbol
// stays visible if a file without IR, a linker script or an option names it. So the linker's own rules decide.
#include <ctype.h>
#include <stdlib.h>

#include "base/map.h"
#include "cli/cc/job.h"
#include "obj/elf_reader.h"

// An object ends with its IR, the IR's length in four bytes, and this.
#define IR_MARK STRING("thimble IR 1")

typedef struct {
    Input ir;     // its contents are empty if the file has none, or must be linked as it is
    bool is_used; // by the link
} LinkedFile;

typedef struct {
    String symbol;
    uint32_t file;
} Mention;

typedef struct {
    Job *job;
    Arena *arena;
    bool may_use_archives;
    VECTOR(LinkedFile) files;
    StringMap file_numbers; // index + 1
    VECTOR(String) archives;
    StringMap archive_numbers; // index + 1
    VECTOR(Mention) mentions;
    StringMap named_outside; // symbols, and other words that might be
} Link;

void attach_ir(Buffer *object, String ir) {
    buffer_append_string(object, ir);
    buffer_append_little_endian(object, ir.length, 4);
    buffer_append_string(object, IR_MARK);
}

static String attached_ir(Arena *arena, String object) {
    size_t trailer = IR_MARK.length + 4;
    if (object.length < trailer || !string_ends_with(object, IR_MARK)) return (String){0};
    size_t end = object.length - trailer, length = read_little_endian(object, end, 4);
    return length <= end ? string_copy(arena, (String){object.data + end - length, length}) : (String){0};
}

static String read_if_regular(Link *link, String path) {
    const char *name = string_copy(link->arena, path).data;
    return is_same_regular_file(name, name) ? input_file_open(link->arena, name).contents : (String){0};
}

// Empty unless exactly one member has the name.
static String archive_member(String archive, String wanted) {
    enum { NAME_SIZE = 16, SIZE_OFFSET = 48, HEADER_SIZE = 60 };
    String found = {0}, long_names = {0};
    if (!string_starts_with(archive, STRING("!<arch>\n"))) return found;
    for (size_t at = 8; at + HEADER_SIZE <= archive.length;) {
        char header[HEADER_SIZE + 1] = "";
        memcpy(header, archive.data + at, HEADER_SIZE);
        at += HEADER_SIZE;
        String contents = {archive.data + at, MIN(strtoul(header + SIZE_OFFSET, NULL, 10), archive.length - at)};
        at += contents.length + contents.length % 2;
        String name = {header, NAME_SIZE};
        if (string_starts_with(name, STRING("//"))) long_names = contents;
        if (header[0] == '/' && isdigit((unsigned char)header[1]))
            name = string_drop(long_names, MIN(strtoul(header + 1, NULL, 10), long_names.length));
        if (!string_equals(string_split(&name, '/'), wanted)) continue;
        if (found.length) return (String){0};
        found = contents;
    }
    return found;
}

// The linker calls an archive's member "archive(member)".
static String read_linked_file(Link *link, String name) {
    const char *open = string_ends_with(name, STRING(")")) ? memrchr(name.data, '(', name.length) : NULL;
    if (!open) return read_if_regular(link, name);
    if (!link->may_use_archives) return (String){0};
    String path = {name.data, (size_t)(open - name.data)};
    uint32_t *number = string_map_slot(link->arena, &link->archive_numbers, path);
    if (!*number) {
        vector_push(link->arena, &link->archives, read_if_regular(link, path));
        *number = link->archives.count;
    }
    return archive_member(link->archives.items[*number - 1], (String){open + 1, name.length - path.length - 2});
}

static uint32_t find_file(Link *link, String name) {
    uint32_t *number = string_map_slot(link->arena, &link->file_numbers, name);
    if (!*number) {
        Input ir = {string_copy(link->arena, name).data, attached_ir(link->arena, read_linked_file(link, name))};
        vector_push(link->arena, &link->files, (LinkedFile){ir});
        *number = link->files.count;
    }
    return *number - 1;
}

// A line of the table has a symbol and its first file; lines for its other files follow, indented.
static void read_cross_references(Link *link, String map) {
    while (map.length && !string_is(string_split(&map, '\n'), "Cross Reference Table")) continue;
    string_split(&map, '\n');
    string_split(&map, '\n');
    for (String symbol = {0}; map.length;) {
        String line = string_split(&map, '\n');
        if (!string_starts_with(line, STRING(" "))) symbol = string_split(&line, ' ');
        while (string_starts_with(line, STRING(" "))) line = string_drop(line, 1);
        if (!line.length) continue;
        uint32_t file = find_file(link, line);
        link->files.items[file].is_used = true;
        vector_push(link->arena, &link->mentions, (Mention){symbol, file});
    }
}

static void name_outside(Link *link, String symbol) {
    *string_map_slot(link->arena, &link->named_outside, symbol) = true;
}

static void name_all_words(Link *link, String text) {
    for (size_t start = 0, end = 0; start < text.length; start = ++end) {
        while (end < text.length && is_symbol_character(text.data[end])) end++;
        name_outside(link, (String){text.data + start, end - start});
    }
}

// With --verbose, GNU ld prints "opened script file PATH", and lld prints "ld.lld: PATH" for every file.
static void name_words_of_scripts(Link *link, String log) {
    const String opened = STRING("opened script file ");
    while (log.length) {
        String path = string_split(&log, '\n');
        if (string_starts_with(path, opened))
            path = string_drop(path, opened.length);
        else if (!string_ends_with(string_split(&path, ' '), STRING(":")))
            continue;
        String text = read_if_regular(link, path);
        if (text.length && !memchr(text.data, 0, text.length)) name_all_words(link, text);
    }
}

// The linker redirects only the references between files, so a file that names a wrapped symbol stays as it is.
static void exclude_wrapped_symbols(Link *link) {
    const String prefix = STRING("__wrap_");
    StringMap wrapped = {0};
    FOR_EACH(mention, &link->mentions) {
        if (!string_starts_with(mention->symbol, prefix)) continue;
        name_outside(link, mention->symbol);
        *string_map_slot(link->arena, &wrapped, string_drop(mention->symbol, prefix.length)) = true;
    }
    FOR_EACH(mention, &link->mentions) {
        if (string_map_get(&wrapped, mention->symbol)) link->files.items[mention->file].ir.contents = (String){0};
    }
}

static String kept_symbols(Link *link) {
    FOR_EACH(mention, &link->mentions) {
        if (!link->files.items[mention->file].ir.contents.length) name_outside(link, mention->symbol);
    }
    Buffer kept = {.arena = link->arena};
    FOR_EACH(mention, &link->mentions) {
        if (!link->files.items[mention->file].ir.contents.length) continue;
        uint32_t *is_named = string_map_slot(link->arena, &link->named_outside, mention->symbol);
        if (*is_named) buffer_format(&kept, "%s%.*s", kept.count ? "," : "", STRING_ARGUMENTS(mention->symbol));
        *is_named = false;
    }
    return buffer_string(&kept);
}

// Errors are left for the real link to report. This one may well overflow the flash that the real one fits in.
static void run_trial_link(Link *link, Words inputs) {
    Job *job = link->job;
    const char *map = temporary_path(job->arena, "trial.map");
    Words words = link_driver_command(job);
    add_words(job, &words, inputs);
    add_word(job, &words, "-Wl,--cref,--no-demangle,--verbose,--noinhibit-exec");
    add_words(job, &words, (Words){(const char *[]){"-Xlinker", "-Map", "-Xlinker", map, "-o"}, 5});
    add_word(job, &words, temporary_path(job->arena, "trial"));
    String log;
    run_tool(job, words, CAPTURE_OUTPUT_AND_ERRORS, &log);
    read_cross_references(link, read_if_regular(link, string_from(map)));
    name_words_of_scripts(link, log);
}

static bool mentions_option(Words inputs, const char *option) {
    FOR_EACH(word, &inputs) {
        if (strstr(*word, option)) return true;
    }
    return false;
}

// Whether the output's symbols are for other links or for the dynamic loader, so that none may be hidden.
static bool exports_symbols(Words inputs) {
    FOR_EACH(word, &inputs) {
        if (is_one_of(*word, "-shared -r -rdynamic -Wl,-r -Wl,-E")) return true;
    }
    return mentions_option(inputs, "-export-dynamic") || mentions_option(inputs, "-dynamic-list");
}

static const char *compile_program(Link *link) {
    VECTOR(Input) modules = {0};
    FOR_EACH(file, &link->files) {
        if (file->is_used && file->ir.contents.length) vector_push(link->arena, &modules, file->ir);
    }
    if (!modules.count) return NULL;
    CompileOptions options = link->job->options;
    // The functions' attributes remember the levels that they were compiled at.
    if (!options.level) set_level(&options, "2");
    options.threads = 0;
    options.whole_program = true;
    options.kept_symbols = kept_symbols(link);
    const char *path = temporary_path(link->arena, "program.o");
    write_output(link->job->command, path, compile_inputs(link->job->command, modules.items, modules.count, options));
    return path;
}

Words optimize_whole_program(Job *job, Words inputs) {
    if (exports_symbols(inputs)) return inputs;
    Link link = {job, job->arena, .may_use_archives = !mentions_option(inputs, "-whole-archive")};
    FOR_EACH(word, &inputs) {
        // An option's value may be joined to it, as in -umain.
        if (**word == '-') name_all_words(&link, string_drop(string_from(*word), 2));
        if (**word != '-') find_file(&link, string_from(*word));
        name_outside(&link, string_from(*word));
    }
    name_all_words(&link, STRING("main _start"));
    run_trial_link(&link, inputs);
    exclude_wrapped_symbols(&link);
    const char *program = compile_program(&link);
    if (!program) return inputs;

    Words result = {0};
    add_word(job, &result, program);
    FOR_EACH(word, &inputs) {
        uint32_t number = string_map_get(&link.file_numbers, string_from(*word));
        const LinkedFile *file = number ? &link.files.items[number - 1] : NULL;
        if (!file || !file->is_used || !file->ir.contents.length) add_word(job, &result, *word);
    }
    return result;
}

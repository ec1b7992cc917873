// Option values, files and calls to the compiler, for all subcommands.
#include "cli/command.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <thimble.h>

#include "cli/diagnostics.h"

int next_option(Command *command, const char *letters, const struct option *names, bool has_llvm_style) {
    int start = MAX(optind, 1);
    int option = (has_llvm_style ? getopt_long_only : getopt_long)(command->argument_count, command->arguments, letters,
                                                                   names, NULL);
    if (option != '?' && option != ':') return option;
    while (command->arguments[start][0] != '-' || !command->arguments[start][1]) start++;
    const char *word = command->arguments[start];
    if (option == ':') fail_usage("option '%s' needs a value", word);
    fail_usage("unknown option '%s'; see --help", word);
}

uint64_t parse_number(const char *option, const char *text) {
    char *end;
    errno = 0;
    uint64_t number = strtoull(text, &end, 10);
    if (*text < '0' || *text > '9' || *end || errno) fail_usage("option '%s' needs a number, not '%s'", option, text);
    return number;
}

unsigned parse_choice(const char *option, const char *text, const char *const *choices) {
    for (unsigned i = 0; choices[i]; i++)
        if (strcmp(text, choices[i]) == 0) return i;
    char list[200] = "";
    for (unsigned i = 0; choices[i]; i++)
        snprintf(list + strlen(list), sizeof list - strlen(list), "%s%s", i ? ", " : "", choices[i]);
    fail_usage("option '%s' does not take '%s'; choose from %s", option, text, list);
}

void set_level(CompileOptions *options, const char *level) {
    static const Goal goals[] = {GOAL_NONE, GOAL_SPEED, GOAL_SPEED, GOAL_SPEED, GOAL_SIZE, GOAL_MINIMUM_SIZE};
    unsigned choice = parse_choice("-O", level, (const char *[]){"0", "1", "2", "3", "s", "z", NULL});
    options->goal = goals[choice];
    options->level = choice <= 3 ? (uint8_t)choice : 2;
}

const char *append_to_list(Arena *arena, const char *list, const char *more) {
    return list ? string_format(arena, "%s,%s", list, more).data : more;
}

bool set_machine_option(Arena *arena, TargetOptions *options, const char *option) {
    String value = string_from(option), name = string_split(&value, '=');
    if (!value.length) {
        if (strcmp(option, "arm") != 0 && strcmp(option, "thumb") != 0) return false;
        options->instruction_set = option;
    } else if (string_is(name, "cpu")) {
        options->cpu = value.data;
    } else if (string_is(name, "fpu")) {
        options->fpu = value.data;
    } else if (string_is(name, "attr")) {
        options->features = append_to_list(arena, options->features, value.data);
    } else if (string_is(name, "float-abi")) {
        parse_choice("-mfloat-abi", value.data, (const char *[]){"soft", "softfp", "hard", NULL});
        options->float_abi = value.data;
    } else {
        return false;
    }
    return true;
}

bool set_section_option(TargetOptions *options, const char *option) {
    bool is_on = strncmp(option, "no-", 3) != 0;
    if (!is_on) option += 3;
    bool *choice = strcmp(option, "function-sections") == 0 ? &options->function_sections
                   : strcmp(option, "data-sections") == 0   ? &options->data_sections
                                                            : NULL;
    if (choice) *choice = is_on;
    return choice != NULL;
}

void print_text(Command *command, String text) {
    write_output_file(command->arena, "-", sparse_from(text));
}

void print_version(Command *command) {
    print_text(command, string_format(command->arena, "thimble %s\n", thimble_version()));
}

Input read_input(Command *command, const char *path) {
    Input input = {strcmp(path, "-") == 0 ? "<stdin>" : path, input_file_open(command->arena, path).contents};
    vector_push(command->arena, &command->inputs, input);
    protect_input(command, path);
    return input;
}

void protect_input(Command *command, const char *path) {
    path = strcmp(path, "-") == 0 ? "/dev/stdin" : string_copy(command->arena, string_from(path)).data;
    vector_push(command->arena, &command->protected_paths, path);
}

void check_output_path(const Command *command, const char *path) {
    if (strcmp(path, "-") == 0 || !file_exists(path)) return;
    FOR_EACH(input, &command->protected_paths) {
        if (is_same_regular_file(*input, path))
            fail_usage("the output '%s' would replace an input; name another with -o", path);
    }
}

void write_output(Command *command, const char *path, SparseBuffer contents) {
    check_output_path(command, path);
    write_output_file(command->arena, path, contents);
}

const char *file_name_of(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

String without_extension(const char *path) {
    const char *dot = strrchr(file_name_of(path), '.');
    return (String){path, dot ? (size_t)(dot - path) : strlen(path)};
}

const char *with_extension(Arena *arena, const char *path, const char *extension) {
    return string_format(arena, "%.*s%s", STRING_ARGUMENTS(without_extension(path)), extension).data;
}

const char *default_output_path(Command *command, const char *input, const char *extension) {
    return strcmp(input, "-") == 0 ? input : with_extension(command->arena, file_name_of(input), extension);
}

const char *output_extension(OutputKind kind) {
    static const char *const extensions[] = {
        [OUTPUT_OBJECT] = ".o", [OUTPUT_ASSEMBLY] = ".s", [OUTPUT_IR_TEXT] = ".ll", [OUTPUT_BITCODE] = ".bc"};
    return extensions[kind];
}

void print_warning(void *command, const char *message) {
    print_diagnostic(command, message);
}

static void note_file(void *context, const char *path) {
    Command *command = context;
    command->has_included_file = true;
    protect_input(command, path);
}

void listen_to(Command *command, TargetOptions *options) {
    options->warn = print_warning;
    options->note_file = note_file;
    options->warning_context = command;
}

SparseBuffer compile_inputs(Command *command, const Input *inputs, uint32_t count, CompileOptions options) {
    listen_to(command, &options.target);
    SparseBuffer output = {.bytes.arena = command->arena};
    // Files are compiled side by side in a build, but its link runs alone.
    if (options.whole_program) options.progress = progress_listener(&command->progress);
    compile(inputs, count, &options, &output, &command->log);
    erase_progress_line(&command->progress);
    return output;
}

void compile_to_file(Command *command, CompileOptions options, const char *path) {
    bool is_binary = options.output == OUTPUT_OBJECT || options.output == OUTPUT_BITCODE;
    if (is_binary && strcmp(path, "-") == 0 && output_is_terminal())
        fail_usage("the output is binary and would go to the terminal; use -o FILE, or -S for text");
    write_output(command, path, compile_inputs(command, command->inputs.items, command->inputs.count, options));
}

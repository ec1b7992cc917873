// `thimble cc` and `thimble c++`: a build's compiler. clang turns each source into unoptimized IR, which comes back
// through a pipe; Thimble compiles it; and another compiler driver links.
#include "cli/cc/job.h"
#include "report/stack.h"

static const char usage[] = "Usage: thimble cc [OPTION]... INPUT...     (or thimble c++)\n"
                            "Compiles and links C, C++, assembly and LLVM IR. It takes the options of GCC and clang.\n"
                            "\n"
                            "  --target=TRIPLE     arm-none-eabi by default; for Linux, arm-linux-gnueabihf\n"
                            "  -mcpu= -mfpu= -mfloat-abi= -mthumb -marm     the processor\n"
                            "  -E, -S, -c          stop after preprocessing, compiling or assembling\n"
                            "  -O0 ... -O3 -Os -Oz what to optimize for (default -O0)\n"
                            "  -flto               optimize the whole program at the link\n"
                            "  --specs= -T -Wl, -l -L -fuse-ld=lld          for the link\n"
                            "  --verify            run Thimble's checkers after every pass\n"
                            "  -v                  show the commands that are run\n"
                            "\n"
                            "The newest clang on PATH parses the sources, unless THIMBLE_CLANG names another.\n";

static bool is_file(const Item *item) {
    return item->kind != ITEM_LINK_OPTION;
}

static bool is_cxx_source(const Job *job, const Item *item) {
    if (item->language) return string_starts_with(string_from(item->language), STRING("c++"));
    const char *extension = item->text + without_extension(item->text).length;
    return item->kind == ITEM_SOURCE && (job->is_cxx || (strlen(extension) > 2 || strcmp(extension, ".C") == 0));
}

static bool is_header(const Item *item) {
    if (item->language) return string_ends_with(string_from(item->language), STRING("-header"));
    return item->kind == ITEM_SOURCE && is_one_of(item->text + without_extension(item->text).length, ".h .hpp");
}

static void add_source(Job *job, Words *words, const Item *item) {
    add_word(job, words, "-x");
    add_word(job, words, item->language ? item->language : "none");
    add_word(job, words, item->text);
}

static void add_output(Job *job, Words *words, const char *path) {
    add_word(job, words, "-o");
    add_word(job, words, path);
}

static void run_last_tool(Job *job, Words words) {
    job->command->has_failed |= !run_tool(job, words, CAPTURE_NOTHING, NULL);
}

static void run_front_end_alone(Job *job) {
    FOR_EACH(item, &job->items) {
        if (!is_file(item)) continue;
        Words words = front_end_command(job, is_cxx_source(job, item));
        if (job->is_verbose) add_word(job, &words, "-v");
        add_source(job, &words, item);
        if (job->output) add_output(job, &words, job->output);
        run_last_tool(job, words);
    }
}

// Files such as x.d are named after this.
static const char *object_name(Job *job, const Item *item) {
    return job->output ? job->output : default_output_path(job->command, item->text, ".o");
}

// clang would name the dependency file and its target after the pipe that it writes to.
static void add_dependency_flags(Job *job, Words *words, const Item *item) {
    if (!job->writes_dependencies) return;
    const char *target = object_name(job, item);
    if (!find_word(job->front_end_flags, "-MF")) {
        add_word(job, words, "-MF");
        add_word(job, words, with_extension(job->arena, target, ".d"));
    }
    if (!find_word(job->front_end_flags, "-MT") && !find_word(job->front_end_flags, "-MQ")) {
        add_word(job, words, "-MQ");
        add_word(job, words, target);
    }
}

// To write bitcode, clang assembles `asm` outside functions, without -I or --defsym. Text avoids that, but is slower.
static bool needs_ir_as_text(Job *job, const Item *item) {
    if (job->has_assembler_context) return true;
    if (!job->options.target.include_folders.count || !is_same_regular_file(item->text, item->text)) return false;
    InputFile source = input_file_open(job->arena, item->text);
    bool may_include =
        string_contains(source.contents, STRING("incbin")) || string_contains(source.contents, STRING(".include"));
    input_file_close(&source);
    return may_include;
}

// Gives IR for a source, and preprocessed text for assembly.
static bool run_front_end(Job *job, const Item *item, String *result) {
    static const char *const to_ir[] = {"-Xclang", "-disable-llvm-passes", "-emit-llvm", NULL};
    static const char *const to_text[] = {"-E", NULL};
    Words words = front_end_command(job, is_cxx_source(job, item));
    for (const char *const *flag = item->kind == ITEM_SOURCE ? to_ir : to_text; *flag; flag++)
        add_word(job, &words, *flag);
    if (item->kind == ITEM_SOURCE) add_word(job, &words, needs_ir_as_text(job, item) ? "-S" : "-c");
    add_dependency_flags(job, &words, item);
    add_source(job, &words, item);
    add_output(job, &words, "-");
    return run_tool(job, words, CAPTURE_OUTPUT, result);
}

static void save_stack_usage(Job *job, const Item *item, const SparseBuffer *object) {
    Image image = read_image(job->arena, item->text, sparse_string(job->arena, object));
    Buffer text = {.arena = job->arena};
    write_stack_usage(&text, &image, item->text);
    const char *beside = job->stage == STAGE_LINK ? file_name_of(item->text) : object_name(job, item);
    write_output(job->command, with_extension(job->arena, beside, ".su"), (SparseBuffer){text});
}

static SparseBuffer compile_item(Job *job, const Item *item, Input input) {
    bool needs_own_object = false;
    CompileOptions options = job->options;
    options.needs_own_object = &needs_own_object;
    job->command->has_included_file = false;
    SparseBuffer result = compile_inputs(job->command, &input, 1, options);
    if (options.output != OUTPUT_OBJECT) return result;
    if (job->writes_stack_usage) save_stack_usage(job, item, &result);
    // The link would not know this file's --defsym, nor where to find what its assembly includes.
    needs_own_object |= options.target.definitions.count || job->command->has_included_file;
    // Nor would it know what is switched off, unless clang has marked the IR.
    needs_own_object |= options.disabled && item->kind == ITEM_IR;
    if (job->uses_lto && !needs_own_object) attach_ir(&result.bytes, input.contents);
    return result;
}

static bool translate(Job *job, const Item *item, const char *output) {
    // Places in what clang gives are not places in the source.
    Input input = {item->kind == ITEM_SOURCE ? string_format(job->arena, "%s (as IR)", item->text).data : item->text};
    if (item->kind == ITEM_IR || item->kind == ITEM_PREPROCESSED_ASSEMBLY)
        input = read_input(job->command, item->text);
    else if (!run_front_end(job, item, &input.contents))
        return false;

    SparseBuffer result = sparse_from(input.contents);
    if (item->kind == ITEM_SOURCE || item->kind == ITEM_IR) {
        result = compile_item(job, item, input);
    } else if (job->stage != STAGE_ASSEMBLY) {
        result = assemble_input(job, input);
    }
    write_output(job->command, output, result);
    return true;
}

static void translate_each(Job *job) {
    FOR_EACH(item, &job->items) {
        if (item->kind == ITEM_LINK_INPUT) fail_usage("'%s' is not a source file, and there is no link", item->text);
        if (!is_file(item)) continue;
        const char *extension = output_extension(job->options.output);
        const char *output = job->output ? job->output : default_output_path(job->command, item->text, extension);
        job->command->has_failed |= !translate(job, item, output);
    }
}

static void translate_and_link(Job *job) {
    Words inputs = {0};
    FOR_EACH(item, &job->items) {
        const char *word = item->text;
        if (is_file(item) && item->kind != ITEM_LINK_INPUT) {
            String stem = without_extension(file_name_of(word));
            String name = string_format(job->arena, "%u-%.*s.o", inputs.count, STRING_ARGUMENTS(stem));
            word = temporary_path(job->arena, name.data);
            job->command->has_failed |= !translate(job, item, word);
        }
        add_word(job, &inputs, word);
    }
    if (job->command->has_failed) return;
    Words words = link_driver_command(job);
    if (job->is_verbose) add_word(job, &words, "-v");
    add_words(job, &words, job->uses_lto ? optimize_whole_program(job, inputs) : inputs);
    add_output(job, &words, job->output ? job->output : "a.out");
    run_last_tool(job, words);
}

static void answer_query(Job *job) {
    if (strcmp(job->query, "--help") == 0) {
        print_text(job->command, string_from(usage));
        return;
    }
    bool is_about_version = strcmp(job->query, "--version") == 0;
    if (is_about_version) print_version(job->command);
    Words words = is_about_version ? front_end_command(job, false) : link_driver_command(job);
    add_word(job, &words, job->query);
    run_last_tool(job, words);
}

// A header gives no code, only clang's own precompiled form.
static void stop_early_for_headers(Job *job) {
    const Item *header = NULL, *other = NULL;
    FOR_EACH(item, &job->items)
        if (is_file(item)) *(is_header(item) ? &header : &other) = item;
    if (!header || job->stage == STAGE_FRONT_END) return;
    if (other) fail_usage("'%s' is a header, which cannot be compiled together with '%s'", header->text, other->text);
    job->stage = STAGE_FRONT_END;
}

static void check_files(const Job *job) {
    uint32_t file_count = 0;
    FOR_EACH(item, &job->items) file_count += is_file(item);
    if (job->stage == STAGE_LINK ? !job->items.count : !file_count) fail_usage("no input file; see --help");
    if (job->output && file_count > 1 && job->stage != STAGE_LINK)
        fail_usage("option '-o' cannot name the outputs of several inputs");
    if (job->emits_llvm && job->stage == STAGE_LINK) fail_usage("option '-emit-llvm' needs -c or -S");
    FOR_EACH(item, &job->items)
        if (is_file(item)) protect_input(job->command, item->text);
    if (job->stage == STAGE_LINK && !job->output) check_output_path(job->command, "a.out");
    if (job->output) check_output_path(job->command, job->output);
}

static void run_job(Command *command, bool is_cxx) {
    // Builds run many compilers at once, so each takes one thread.
    Job job = {command, command->arena, is_cxx, .triple = "arm-none-eabi", .options = {.threads = 1}};
    parse_job(&job);
    if (job.is_verbose && !job.items.count && !job.query) job.query = "--version";
    if (job.query) {
        answer_query(&job);
        return;
    }
    stop_early_for_headers(&job);
    check_files(&job);
    take_assembly_context(&job);
    if (job.stage == STAGE_ASSEMBLY)
        job.options.output = job.emits_llvm ? OUTPUT_IR_TEXT : OUTPUT_ASSEMBLY;
    else
        job.options.output = job.emits_llvm ? OUTPUT_BITCODE : OUTPUT_OBJECT;
    switch (job.stage) {
    case STAGE_FRONT_END: run_front_end_alone(&job); break;
    case STAGE_LINK: translate_and_link(&job); break;
    default: translate_each(&job);
    }
}

void run_cc(Command *command) {
    run_job(command, false);
}

void run_cxx(Command *command) {
    run_job(command, true);
}

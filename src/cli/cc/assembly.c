// Gives `thimble cc`'s assembly inputs to Thimble's assembler, with the options that GCC would give to GNU as.
#include "cli/cc/job.h"

// Listings, warnings and debug information change nothing in the code.
static bool is_harmless(const char *flag) {
    return strncmp(flag, "-a", 2) == 0 || strncmp(flag, "-g", 2) == 0 || strncmp(flag, "--gdwarf", 8) == 0 ||
           is_one_of(flag, "-W --warn --no-warn --fatal-warnings -mthumb-interwork -mno-warn-deprecated -EL");
}

// Takes an option's value, joined or separate. Returns null if the next of `flags` is another option.
static const char *take_value(Words *flags, const char *name) {
    const char *flag = flags->items[0];
    size_t length = strlen(name);
    if (strncmp(flag, name, length) != 0) return NULL;
    if (flag[length]) return flag + length + (flag[length] == '=');
    if (flags->count < 2) fail_usage("option '%s' needs a value", name);
    flags->count--;
    return *++flags->items;
}

void take_assembly_context(Job *job) {
    TargetOptions *options = &job->options.target;
    const char *value;
    for (Words flags = job->front_end_flags; flags.count; flags.items++, flags.count--)
        if ((value = take_value(&flags, "-I"))) vector_push(job->arena, &options->include_folders, value);
    Words others = {0};
    for (Words flags = job->assembler_flags; flags.count; flags.items++, flags.count--) {
        if ((value = take_value(&flags, "-I")))
            vector_push(job->arena, &options->include_folders, value);
        else if ((value = take_value(&flags, "--defsym")) || (value = take_value(&flags, "-defsym")))
            vector_push(job->arena, &options->definitions, value);
        else
            add_word(job, &others, flags.items[0]);
    }
    job->has_assembler_context = others.count != job->assembler_flags.count;
    job->assembler_flags = others;
}

static void apply_flags(Job *job, AssemblyOptions *options, Words flags) {
    for (const char *value; flags.count; flags.items++, flags.count--) {
        const char *flag = flags.items[0];
        if (is_harmless(flag)) continue;
        if ((value = take_value(&flags, "-m")))
            set_assembly_machine_option(job->command, options, value);
        else if (strcmp(flag, "--noexecstack") == 0)
            options->has_no_executable_stack = true;
        else
            fail_usage("unknown assembler option '%s'", flag);
    }
}

SparseBuffer assemble_input(Job *job, Input input) {
    AssemblyOptions options = {.triple = job->triple, .target = job->options.target};
    listen_to(job->command, &options.target);
    apply_flags(job, &options, job->machine_flags);
    apply_flags(job, &options, job->assembler_flags);
    return assemble(job->arena, input, &options);
}

// `thimble cc -flto`. An object built so is an ordinary one that also carries its IR, so every tool can handle it.
//
// The link runs twice. The first, with the ordinary code, only asks the linker which objects and archive members it
// uses, and which files name each symbol. The IR of those files is then compiled as one program, in which a symbol
// stays visible if it is exported, or an ordinary file, a linker script or an option names it. So the linker's own
// rules decide.
#include "cli/cc/admission.h"

// An input or an option, as the linker gets it.
typedef struct {
    const char *text;
    uint32_t position; // among the link's inputs
    bool is_file;      // and an argument of its own
} Argument;

typedef struct {
    const LinkedFile *file;
    Input ir;
} Part;

typedef struct {
    Job *job;
    Arena *arena;
    VECTOR(Argument) arguments;
    TrialLink trial;
    VECTOR(Part) parts;      // of the program that is compiled as one
    StringMap named_outside; // symbols, and other words that might be
} Link;

static void add_argument(Link *link, String text, uint32_t position, bool is_file) {
    vector_push(link->arena, &link->arguments, (Argument){string_copy(link->arena, text).data, position, is_file});
}

// Undoes the spellings that only the compiler driver knows.
static void split_arguments(Link *link, Words inputs) {
    for (uint32_t next = 0; next < inputs.count;) {
        uint32_t position = next++;
        String word = string_from(inputs.items[position]);
        if (string_starts_with(word, STRING("-Wl,"))) {
            for (word = string_drop(word, 4); word.length;)
                add_argument(link, string_split(&word, ','), position, false);
            continue;
        }
        bool has_next = next < inputs.count;
        if (has_next && string_is(word, "-Xlinker"))
            word = string_from(inputs.items[next++]);
        else if (has_next && string_is(word, "-l"))
            word = string_format(link->arena, "-l%s", inputs.items[next++]);
        add_argument(link, word, position, link->job->items.items[position].kind != ITEM_LINK_OPTION);
    }
}

// The linker takes a long option with one dash or two, so `names` are written with one.
static bool has_option(const Link *link, const char *names) {
    FOR_EACH(argument, &link->arguments) {
        if (is_one_of(argument->text + (strncmp(argument->text, "--", 2) == 0), names)) return true;
    }
    return false;
}

// Whether the argument is `path`, or an -l option that finds it.
static bool leads_to(const Link *link, const char *argument, String path) {
    if (strncmp(argument, "-l", 2) != 0) return string_is(path, argument);
    return string_ends_with(path, argument[2] == ':' ? string_format(link->arena, "/%s", argument + 3)
                                                     : string_format(link->arena, "/lib%s.a", argument + 2));
}

// The first that brings the file into the link. Null if a script or the compiler driver does.
static const Argument *find_argument(const Link *link, const LinkedFile *file) {
    FOR_EACH(argument, &link->arguments) {
        if (file->archive.length ? leads_to(link, argument->text, file->archive)
                                 : string_is(file->name, argument->text))
            return argument;
    }
    return NULL;
}

// Whether the real link can be made to leave the file out.
static bool is_replaceable(const Link *link, const LinkedFile *file) {
    if (file->archive.length) return !has_option(link, "-whole-archive");
    const Argument *argument = find_argument(link, file);
    return argument && argument->is_file;
}

static void name_outside(Link *link, String symbol) {
    *string_map_slot(link->arena, &link->named_outside, symbol) = true;
}

// A section such as .rodata.vectors is named after its symbol, so what follows each dot counts too.
static void name_all_words(Link *link, String text) {
    for (size_t start = 0, end = 0; start < text.length; start = ++end) {
        while (end < text.length && is_symbol_character(text.data[end])) end++;
        for (String word = {text.data + start, end - start}; word.length; string_split(&word, '.'))
            name_outside(link, word);
    }
}

static void name_words_of_options_and_scripts(Link *link) {
    FOR_EACH(argument, &link->arguments) {
        if (argument->is_file) continue;
        String text = string_from(argument->text);
        name_outside(link, text);
        name_all_words(link, text);
        // An option's value may be joined to it, as in -umain.
        if (*argument->text == '-') name_all_words(link, string_drop(text, 2));
    }
    FOR_EACH(script, &link->trial.scripts) name_all_words(link, *script);
}

static void choose_parts(Link *link) {
    Admission admission = start_admission(link->arena, &link->trial);
    uint32_t count = link->trial.files.count, end = 0;
    String *candidates = NEW_ARRAY(link->arena, String, count); // their IR
    for (uint32_t index = 0; index < count; index++) {
        const LinkedFile *file = &link->trial.files.items[index];
        String ir = attached_ir(link->arena, file->contents);
        if (!ir.length || !is_replaceable(link, file)) continue;
        candidates[index] = ir;
        end = index + 1;
    }
    for (uint32_t index = 0; index < count; index++) {
        const LinkedFile *file = &link->trial.files.items[index];
        if (index < end && admit(&admission, file, candidates[index].length))
            vector_push(link->arena, &link->parts,
                        (Part){file, {string_copy(link->arena, file->name).data, candidates[index]}});
        else
            FOR_EACH(symbol, &file->symbols) name_outside(link, *symbol);
    }
}

static String kept_symbols(Link *link) {
    Buffer kept = {.arena = link->arena};
    FOR_EACH(part, &link->parts) {
        FOR_EACH(symbol, &part->file->symbols) {
            if (string_map_get(&link->named_outside, *symbol))
                buffer_format(&kept, "%s%.*s", kept.count ? "," : "", STRING_ARGUMENTS(*symbol));
        }
    }
    return buffer_string(&kept);
}

// Whether only -ffunction-sections or -fdata-sections explains the name of the symbol's section.
static bool has_own_section(const ElfFile *object, const ElfInputSymbol *symbol) {
    if (!symbol->section) return false;
    const ElfInputSection *section = &object->sections.items[symbol->section];
    if (section->flags & (ELF_FLAG_GROUP | ELF_FLAG_RETAIN) || !string_ends_with(section->name, symbol->name))
        return false;
    String prefix = {section->name.data, section->name.length - symbol->name.length};
    for (String usual = STRING(".text. .rodata. .data. .data.rel.ro. .bss. .tdata. .tbss."); usual.length;)
        if (string_equals(string_split(&usual, ' '), prefix)) return true;
    return false;
}

// The IR does not record these options, and builds often give them only when compiling.
static void inherit_section_options(TargetOptions *options, const ElfFile *object) {
    FOR_EACH(symbol, &object->symbols) {
        if (!has_own_section(object, symbol)) continue;
        options->function_sections |= symbol->type == ELF_SYMBOL_FUNCTION;
        options->data_sections |= symbol->type == ELF_SYMBOL_OBJECT || symbol->type == ELF_SYMBOL_TLS;
    }
}

static const char *compile_program(Link *link) {
    VECTOR(Input) modules = {0};
    FOR_EACH(part, &link->parts) vector_push(link->arena, &modules, part->ir);
    CompileOptions options = link->job->options;
    // The functions' attributes remember the levels that they were compiled at.
    if (!options.level) set_level(&options, "2");
    FOR_EACH(part, &link->parts) inherit_section_options(&options.target, &part->file->object);
    options.target.definitions.count = 0; // the parts were compiled without any
    options.threads = 0;
    options.whole_program = true;
    options.kept_symbols = kept_symbols(link);
    const char *path = temporary_path(link->arena, "program.o");
    write_output(link->job->command, path, compile_inputs(link->job->command, modules.items, modules.count, options));
    return path;
}

// The order of inputs decides among weak definitions, and which members of archives are used, so the program stands
// where its first part stood. Archives stay, and the program's definitions keep its parts from being taken again.
static Words replace_parts(Link *link, Words inputs, const char *program) {
    bool *is_replaced = NEW_ARRAY(link->arena, bool, inputs.count);
    uint32_t first = inputs.count;
    FOR_EACH(part, &link->parts) {
        const Argument *argument = find_argument(link, part->file);
        uint32_t position = argument ? argument->position : 0;
        first = MIN(first, position);
        is_replaced[position] |= !part->file->archive.length;
    }
    Words result = {0};
    for (uint32_t position = 0; position < inputs.count; position++) {
        if (position == first) add_word(link->job, &result, program);
        if (!is_replaced[position]) add_word(link->job, &result, inputs.items[position]);
    }
    return result;
}

Words optimize_whole_program(Job *job, Words inputs) {
    Link link = {job, job->arena};
    split_arguments(&link, inputs);
    // The symbols of such an output are for other links, so none may be hidden.
    if (has_option(&link, "-shared -Bshareable -r -i -Ur -relocatable")) return inputs;
    link.trial = run_trial_link(job, inputs);
    choose_parts(&link);
    if (!link.parts.count) return inputs;
    name_all_words(&link, STRING("main _start"));
    name_words_of_options_and_scripts(&link);
    FOR_EACH(symbol, &link.trial.dynamic_symbols) name_outside(&link, symbol->name);
    return replace_parts(&link, inputs, compile_program(&link));
}

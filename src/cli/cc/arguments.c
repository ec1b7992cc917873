// Sorts a GCC-style command line by who needs each part. What is not listed goes to clang, which rejects what it does
// not know. An option that clang would hand to LLVM's passes leaves no trace in the IR, so those are refused by name.
#include <ctype.h>

#include "cli/cc/job.h"

enum { MAXIMUM_RESPONSE_FILES = 256 };

typedef enum { FORM_EXACT, FORM_PREFIX, FORM_VALUE /* joined to the name, or the next argument */ } Form;
typedef enum { TO_FRONT_END, TO_MACHINE, TO_LIBRARY, TO_LINKER, TO_QUERY, TO_NOBODY, WITHOUT_EFFECT, REFUSED } Route;

// Names are separated by spaces. The first match wins.
static const struct {
    Route route;
    Form form;
    const char *names;
} routes[] = {
    {TO_NOBODY, FORM_EXACT, "-mfpu=auto -mthumb-interwork -mno-thumb-interwork -pipe -ffat-lto-objects -mapcs-frame"},
    // GCC's names for what Thimble always does, and for output that it does not give.
    {TO_NOBODY, FORM_EXACT, "-mfix-cortex-m3-ldrd -mno-fix-cortex-m3-ldrd -fstrict-volatile-bitfields -fanalyzer"},
    {TO_NOBODY, FORM_EXACT, "-fno-printf-return-value -fno-allow-store-data-races -masm-syntax-unified"},
    {TO_NOBODY, FORM_EXACT, "-mfp16-format=ieee"},
    {TO_NOBODY, FORM_PREFIX, "-fdump- -fcallgraph-info -fcyclomatic-complexity"},
    {TO_FRONT_END, FORM_EXACT, "-undef"},
    {TO_FRONT_END, FORM_VALUE,
     "-I -D -U -include -imacros -isystem -idirafter -iquote -isysroot -iprefix -iwithprefixbefore -iwithprefix -MF "
     "-MT -MQ -MJ -Xclang -Xpreprocessor -mthread-model"},
    {TO_MACHINE, FORM_EXACT, "-mthumb -marm"},
    {TO_MACHINE, FORM_PREFIX, "-mcpu= -march= -mfpu= -mfloat-abi="},
    {TO_LIBRARY, FORM_VALUE, "--specs -specs --picolibc-prefix"},
    {TO_LINKER, FORM_EXACT,
     "-static -static-pie -static-libgcc -static-libstdc++ -shared -shared-libgcc -pie -no-pie -rdynamic -r -s "
     "-nostdlib -nostdlib++ -nostartfiles -nodefaultlibs -nolibc"},
    {TO_LINKER, FORM_PREFIX, "-Wl, -fuse-ld= --ld-path= --oslib= --crt0= -rtlib= --rtlib= --unwindlib= --entry="},
    {TO_LINKER, FORM_VALUE, "-l -L -T -u -e -z -Xlinker"},
    {TO_QUERY, FORM_PREFIX, "-print- --print- -dump"},
    // Tuning of GCC's own passes.
    {TO_NOBODY, FORM_VALUE, "--param"},
    {TO_NOBODY, FORM_PREFIX,
     "-ftree- -fno-tree- -fipa- -fno-ipa- -fgcse -fno-gcse -fschedule- -fno-schedule- -finline-limit -fconserve-stack "
     "-freorder- -fno-reorder- -fno-move-loop-invariants -fuse-linker-plugin -fno-fat-lto-objects -flto- "
     "-fno-inline-small-functions -fno-inline-functions-called-once -fno-partial-inlining -fno-peephole "
     "-msched-prolog -mno-sched-prolog -mslow-flash-data -fno-isolate-erroneous- -fno-aggressive-loop-optimizations"},
    // Distributions pass these to every compiler, and clang does nothing for them on ARM.
    {WITHOUT_EFFECT, FORM_EXACT, "-fstack-clash-protection -fstack-check"},
    {WITHOUT_EFFECT, FORM_PREFIX,
     "-fstack-check=g -fstack-check=s -msign-return-address=all -msign-return-address=non-leaf"},
    {REFUSED, FORM_EXACT,
     "-pg -p --coverage -fropi -frwpi -mcmse -femulated-tls -fsjlj-exceptions -fdwarf-exceptions -fseh-exceptions "
     "-mbig-endian -mfdpic -coverage"},
    {REFUSED, FORM_PREFIX,
     "-fprofile-arcs -fprofile-generate -fprofile-instr- -fprofile-use -ftest-coverage -fsanitize-coverage "
     "-fno-zero-initialized-in-bss -fno-use-init-array -fpass-plugin -mllvm "
     "-fcs-profile-generate -fmemory-profile -fexperimental-sanitize-metadata -gsplit-dwarf -mabi=apcs -meabi"},
};

// GCC's spellings, and clang's.
static const char *const synonyms[][2] = {
    {"-msoft-float", "-mfloat-abi=soft"},
    {"-mhard-float", "-mfloat-abi=hard"},
    {"-mword-relocations", "-mno-movt"},
    {"-fno-hosted", "-ffreestanding"},
    {"-fsingle-precision-constant", "-cl-single-precision-constant"},
    {"-fno-strict-volatile-bitfields", "-fno-aapcs-bitfield-width"},
};

// Options that turn an optimization off and on. The last one given holds.
static const struct {
    const char *off, *on;
    const char *disabled; // as for --disable
    const char *mark;     // clang's own options, with commas, that record the choice in the IR for a later compilation
} switches[] = {
    {"-mno-outline", "-moutline", "outline", "-default-function-attr,nooutline"},
    {"-fno-tree-vectorize -fno-vectorize", "-ftree-vectorize -fvectorize", "vectorize-loops,vectorize-lines",
     "-no-implicit-float"},
    {"-fno-tree-loop-distribute-patterns", "-ftree-loop-distribute-patterns", "loop-calls",
     "-default-function-attr,no-builtin-memset"},
};

// Splits as GCC does: at white space, with quotes and backslashes.
static Words split_response_file(Job *job, String text) {
    Words words = {0};
    if (string_starts_with(text, STRING("\xEF\xBB\xBF"))) text = string_drop(text, 3);
    for (size_t i = 0; i < text.length; i++) {
        if (isspace((unsigned char)text.data[i])) continue;
        Buffer word = {.arena = job->arena};
        for (char quote = 0; i < text.length && (quote || !isspace((unsigned char)text.data[i])); i++) {
            char character = text.data[i];
            if (character == '\\' && i + 1 < text.length)
                buffer_append_byte(&word, text.data[++i]);
            else if (quote ? character == quote : character == '"' || character == '\'')
                quote ^= character;
            else
                buffer_append_byte(&word, character);
        }
        add_word(job, &words, string_copy(job->arena, buffer_string(&word)).data);
    }
    return words;
}

static void expand_response_files(Job *job, Words words, Words *expanded, unsigned *file_count) {
    FOR_EACH(word, &words) {
        if (**word != '@') {
            add_word(job, expanded, *word);
            continue;
        }
        if (++*file_count > MAXIMUM_RESPONSE_FILES)
            fail_usage("more than %d response files; does '%s' name itself?", MAXIMUM_RESPONSE_FILES, *word + 1);
        String text = read_input(job->command, *word + 1).contents;
        expand_response_files(job, split_response_file(job, text), expanded, file_count);
    }
}

// Returns the one of `names` that `word` is, or starts with; its length is 0 if there is none.
static String match(const char *word, const char *names, Form form) {
    for (String rest = string_from(names); rest.length;) {
        String name = string_split(&rest, ' ');
        if (form == FORM_EXACT ? string_is(name, word) : string_starts_with(string_from(word), name)) return name;
    }
    return (String){0};
}

bool is_one_of(const char *word, const char *names) {
    return match(word, names, FORM_EXACT).length != 0;
}

static ItemKind kind_of_input(const char *path, const char *language) {
    const char *name = language ? language : path + without_extension(path).length;
    if (is_one_of(name, ".ll .bc ir")) return ITEM_IR;
    if (is_one_of(name, ".s assembler")) return ITEM_PREPROCESSED_ASSEMBLY;
    if (is_one_of(name, ".S .sx assembler-with-cpp")) return ITEM_ASSEMBLY;
    bool is_source = language || is_one_of(name, ".c .i .h .cc .cp .cpp .cxx .c++ .C .ii .hpp");
    return is_source || strcmp(path, "-") == 0 ? ITEM_SOURCE : ITEM_LINK_INPUT;
}

static _Noreturn void refuse(const char *option) {
    fail_input("option '%s' is not supported", option);
}

static void send(Job *job, Route route, const char *word) {
    switch (route) {
    case TO_FRONT_END: add_word(job, &job->front_end_flags, word); break;
    case TO_MACHINE: add_word(job, &job->machine_flags, word); break;
    case TO_LIBRARY: add_word(job, &job->library_flags, word); break;
    case TO_LINKER: vector_push(job->arena, &job->items, (Item){ITEM_LINK_OPTION, word}); break;
    case TO_QUERY: job->query = word; break;
    case TO_NOBODY: break;
    case WITHOUT_EFFECT:
        print_warning(job->command,
                      string_format(job->command->arena,
                                    "thimble: warning: '%s' is not supported, so the code lacks that protection", word)
                          .data);
        break;
    case REFUSED: refuse(word);
    }
}

typedef struct {
    Words words;
    uint32_t next;
    const char *language;
    bool is_off[COUNT_OF(switches)];
} Parser;

static const char *take_value(Parser *parser, const char *option) {
    if (parser->next == parser->words.count) fail_usage("option '%s' needs a value", option);
    return parser->words.items[parser->next++];
}

static void route_option(Job *job, Parser *parser, const char *word) {
    for (size_t i = 0; i < COUNT_OF(routes); i++) {
        String name = match(word, routes[i].names, routes[i].form);
        if (!name.length) continue;
        send(job, routes[i].route, word);
        if (routes[i].form != FORM_VALUE) return;
        const char *value = word[name.length] ? word + name.length : take_value(parser, word);
        if (!word[name.length]) send(job, routes[i].route, value);
        if (match(word, "-T -include -imacros --specs -specs", FORM_PREFIX).length)
            protect_input(job->command, value + (*value == '='));
        return;
    }
    send(job, TO_FRONT_END, word);
}

// The value of an option such as -o, joined or separate; or null if `word` is another option.
static const char *value_of(Parser *parser, const char *word, const char *name) {
    size_t length = strlen(name);
    if (strncmp(word, name, length) != 0) return NULL;
    return word[length] ? word + length : take_value(parser, word);
}

static bool set_switch(Parser *parser, const char *word) {
    for (size_t i = 0; i < COUNT_OF(switches); i++) {
        bool is_off = is_one_of(word, switches[i].off);
        if (!is_off && !is_one_of(word, switches[i].on)) continue;
        parser->is_off[i] = is_off;
        return true;
    }
    return false;
}

// A mark forbids more than was asked, so only IR that will be compiled again gets one.
static void apply_switches(Job *job, const Parser *parser) {
    for (size_t i = 0; i < COUNT_OF(switches); i++) {
        if (!parser->is_off[i]) continue;
        job->options.disabled = append_to_list(job->arena, job->options.disabled, switches[i].disabled);
        if (!job->uses_lto && !job->emits_llvm) continue;
        for (String rest = string_from(switches[i].mark); rest.length;) {
            add_word(job, &job->front_end_flags, "-Xclang");
            add_word(job, &job->front_end_flags, string_copy(job->arena, string_split(&rest, ',')).data);
        }
    }
}

// Applies an option that no other program is given as it stands.
static bool apply_own_option(Job *job, Parser *parser, const char *word) {
    const char *value;
    if (is_one_of(word, "-c -S")) {
        job->stage = MAX(job->stage, word[1] == 'c' ? STAGE_OBJECT : STAGE_ASSEMBLY);
    } else if ((value = value_of(parser, word, "-o"))) {
        job->output = value;
    } else if ((value = value_of(parser, word, "-x"))) {
        parser->language = strcmp(value, "none") == 0 ? NULL : value;
    } else if ((value = value_of(parser, word, "--target=")) || (value = value_of(parser, word, "-target"))) {
        job->triple = value;
    } else if ((value = value_of(parser, word, "-Wa,")) || (value = value_of(parser, word, "-Xassembler"))) {
        for (String rest = string_from(value); rest.length;)
            add_word(job, &job->assembler_flags, string_copy(job->arena, string_split(&rest, ',')).data);
    } else if (is_one_of(word, "-flto -fno-lto") || match(word, "-flto=", FORM_PREFIX).length) {
        job->uses_lto = word[2] == 'l';
    } else if (is_one_of(word, "-emit-llvm")) {
        job->emits_llvm = true;
    } else if (is_one_of(word, "-fstack-usage")) {
        job->writes_stack_usage = true;
    } else if (is_one_of(word, "-v")) {
        job->is_verbose = true;
    } else if (is_one_of(word, "--verify")) {
        job->options.verify = true;
    } else if (is_one_of(word, "--help --version")) {
        job->query = word;
    } else {
        return set_switch(parser, word) || (word[1] == 'f' && set_section_option(&job->options.target, word + 2));
    }
    return true;
}

// clang itself inserts the checks for undefined behaviour. The other sanitizers are passes of LLVM.
static void check_sanitizers(const char *word) {
    static const char passes[] = "address kernel hwaddress thread memory memtag dataflow leak cfi kcfi safe-stack "
                                 "shadow-call-stack fuzzer local-bounds type realtime";
    for (String rest = string_from(strchr(word, '=') + 1); rest.length;)
        if (match(string_split(&rest, ',').data, passes, FORM_PREFIX).length) refuse(word);
}

// Learns from an option that is also passed on.
static void observe_option(Job *job, const char *word) {
    if (match(word, "-fsanitize=", FORM_PREFIX).length) check_sanitizers(word);
    if (word[1] == 'O') {
        const char *level = is_one_of(word, "-O -Og") ? "1" : is_one_of(word, "-Ofast -O4") ? "3" : word + 2;
        set_level(&job->options, level);
    }
    if (is_one_of(word, "-E -M -MM -fsyntax-only")) job->stage = STAGE_FRONT_END;
    job->writes_dependencies |= is_one_of(word, "-MD -MMD");
    job->links_with_lld |= match(word, "-fuse-ld=lld --ld-path=", FORM_PREFIX).length != 0;
}

void parse_job(Job *job) {
    Parser parser = {0};
    unsigned file_count = 0;
    Words given = {(const char **)job->command->arguments + 1, (uint32_t)job->command->argument_count - 1};
    expand_response_files(job, given, &parser.words, &file_count);
    while (parser.next < parser.words.count) {
        const char *word = parser.words.items[parser.next++];
        for (size_t i = 0; i < COUNT_OF(synonyms); i++)
            if (strcmp(word, synonyms[i][0]) == 0) word = synonyms[i][1];
        if (word[0] != '-' || !word[1]) {
            vector_push(job->arena, &job->items, (Item){kind_of_input(word, parser.language), word, parser.language});
        } else if (!apply_own_option(job, &parser, word)) {
            observe_option(job, word);
            route_option(job, &parser, word);
        }
    }
    apply_switches(job, &parser);
}

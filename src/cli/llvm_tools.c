// `thimble opt` and `thimble llc`: LLVM's spellings and defaults for the same compiler. An option that is not listed
// is an error, so nothing that would change the result is passed over.
#include "cli/command.h"

static const char opt_usage[] = "Usage: thimble opt [OPTION]... [INPUT]\n"
                                "Optimizes LLVM IR. The input and output default to the standard streams.\n"
                                "\n"
                                "  -O0 -O1 -O2 -O3 -Os -Oz     run a whole pipeline, as does -passes='default<O2>'\n"
                                "  -passes=NAME,...            run single passes\n"
                                "  -S, -disable-output         write text, or nothing, in place of bitcode\n"
                                "  -o FILE\n"
                                "  -mtriple= -mcpu= -mattr=    the processor, if not the one that the IR names\n"
                                "  -verify-each -print-after=PASS -print-after-all -time-passes -opt-bisect-limit=N\n";

static const char llc_usage[] =
    "Usage: thimble llc [OPTION]... [INPUT]\n"
    "Compiles LLVM IR without optimizing it first. The input defaults to standard input.\n"
    "\n"
    "  -O0 -O1 -O2 -O3             effort (default -O2)\n"
    "  -filetype=asm|obj|null      the kind of output (default asm)\n"
    "  -o FILE\n"
    "  -mtriple= -march=arm|thumb -mcpu= -mattr= -float-abi=default|soft|hard\n"
    "  -relocation-model=static|pic -frame-pointer=none|non-leaf|all\n"
    "  -function-sections -data-sections\n"
    "  -verify-machineinstrs -print-after=PASS -print-after-all -time-passes -opt-bisect-limit=N\n";

enum {
    TRIPLE = 256,
    ARCHITECTURE,
    CPU,
    FEATURES,
    FLOAT_ABI,
    RELOCATION_MODEL,
    FRAME_POINTER,
    FUNCTION_SECTIONS,
    DATA_SECTIONS,
    FILE_TYPE,
    PASSES,
    DISABLE_OUTPUT,
    VERIFY,
    PRINT_AFTER,
    PRINT_AFTER_ALL,
    TIME_PASSES,
    BISECT,
    HARMLESS,
    VERSION,
};

static const struct option names[] = {
    {"mtriple", required_argument, NULL, TRIPLE},
    {"march", required_argument, NULL, ARCHITECTURE},
    {"mcpu", required_argument, NULL, CPU},
    {"mattr", required_argument, NULL, FEATURES},
    {"float-abi", required_argument, NULL, FLOAT_ABI},
    {"relocation-model", required_argument, NULL, RELOCATION_MODEL},
    {"frame-pointer", required_argument, NULL, FRAME_POINTER},
    {"function-sections", optional_argument, NULL, FUNCTION_SECTIONS},
    {"data-sections", optional_argument, NULL, DATA_SECTIONS},
    {"filetype", required_argument, NULL, FILE_TYPE},
    {"passes", required_argument, NULL, PASSES},
    {"disable-output", no_argument, NULL, DISABLE_OUTPUT},
    {"verify", no_argument, NULL, VERIFY},
    {"verify-each", no_argument, NULL, VERIFY},
    {"verify-machineinstrs", optional_argument, NULL, VERIFY},
    {"print-after", required_argument, NULL, PRINT_AFTER},
    {"print-after-all", no_argument, NULL, PRINT_AFTER_ALL},
    {"time-passes", no_argument, NULL, TIME_PASSES},
    {"opt-bisect-limit", required_argument, NULL, BISECT},
    {"asm-verbose", optional_argument, NULL, HARMLESS},
    {"disable-verify", no_argument, NULL, HARMLESS},
    {"o", required_argument, NULL, 'o'},
    {"help", no_argument, NULL, 'h'},
    {"version", no_argument, NULL, VERSION},
    {0},
};

typedef struct {
    CompileOptions options;
    const char *input, *output;
    bool is_llc, has_level, discards_output;
} Invocation;

static bool parse_switch(const char *option, const char *text) {
    return !text || parse_choice(option, text, (const char *[]){"false", "true", "0", "1", NULL}) % 2;
}

static void set_target_option(Arena *arena, TargetOptions *target, int option, const char *value) {
    static const char *const instruction_sets[] = {"arm", "thumb", NULL};
    switch (option) {
    case ARCHITECTURE:
        target->instruction_set = instruction_sets[parse_choice("-march", value, instruction_sets)];
        break;
    case CPU: target->cpu = value; break;
    case FEATURES: target->features = append_to_list(arena, target->features, value); break;
    case FLOAT_ABI: {
        // llc's "soft" is only a convention: it still uses the floating-point unit.
        static const char *const abis[] = {NULL, "softfp", "hard"};
        target->float_abi = abis[parse_choice("-float-abi", value, (const char *[]){"default", "soft", "hard", NULL})];
        break;
    }
    case RELOCATION_MODEL:
        target->relocation_model =
            RELOCATION_STATIC + parse_choice("-relocation-model", value, (const char *[]){"static", "pic", NULL});
        break;
    case FRAME_POINTER:
        target->frame_pointer = FRAME_POINTER_NONE + parse_choice("-frame-pointer", value,
                                                                  (const char *[]){"none", "non-leaf", "all", NULL});
        break;
    case FUNCTION_SECTIONS: target->function_sections = parse_switch("-function-sections", value); break;
    case DATA_SECTIONS: target->data_sections = parse_switch("-data-sections", value); break;
    default: UNREACHABLE();
    }
}

// Replaces LLVM's names for passes by those of the passes that do the same job.
static const char *translate_passes(Arena *arena, String rest) {
    static const char *const synonyms[][2] = {
        {"mem2reg", "promote"},     {"sroa", "promote,split-allocas"},
        {"instcombine", "combine"}, {"dce", "dead-code"},
        {"adce", "dead-code"},      {"simplifycfg", "simplify-flow"},
        {"gvn", "number-values"},   {"early-cse", "number-values"},
        {"dse", "dead-stores"},     {"licm", "hoist"},
        {"loop-rotate", "rotate"},  {"tailcallelim", "tail-recursion"},
    };
    const char *list = NULL;
    while (rest.length) {
        const char *name = string_copy(arena, string_split(&rest, ',')).data;
        for (size_t i = 0; i < COUNT_OF(synonyms); i++)
            if (strcmp(name, synonyms[i][0]) == 0) name = synonyms[i][1];
        list = append_to_list(arena, list, name);
    }
    return list ? list : "";
}

static void set_passes(Arena *arena, Invocation *invocation, const char *passes) {
    String text = string_from(passes), prefix = STRING("default<O");
    if (invocation->is_llc) fail_usage("option '-passes' belongs to 'thimble opt'");
    if (string_starts_with(text, prefix) && text.length == prefix.length + 2 && string_ends_with(text, STRING(">"))) {
        set_level(&invocation->options, string_copy(arena, (String){passes + prefix.length, 1}).data);
        invocation->has_level = true;
    } else {
        invocation->options.passes = translate_passes(arena, text);
    }
}

static void set_file_type(Invocation *invocation, const char *type) {
    unsigned choice = parse_choice("-filetype", type, (const char *[]){"asm", "obj", "null", NULL});
    if (!invocation->is_llc) fail_usage("option '-filetype' belongs to 'thimble llc'");
    invocation->options.output = choice ? OUTPUT_OBJECT : OUTPUT_ASSEMBLY;
    invocation->discards_output = choice == 2;
}

// Returns false if the arguments only asked for information.
static bool parse_arguments(Command *command, Invocation *invocation) {
    CompileOptions *options = &invocation->options;
    for (int option; (option = next_option(command, invocation->is_llc ? ":O:" : ":O:S", names, true)) != -1;) {
        switch (option) {
        case 'O':
            set_level(options, optarg + (*optarg == '='));
            invocation->has_level = true;
            break;
        case 'S': options->output = OUTPUT_IR_TEXT; break;
        case 'o': invocation->output = optarg; break;
        case TRIPLE: options->triple = optarg; break;
        case FILE_TYPE: set_file_type(invocation, optarg); break;
        case PASSES: set_passes(command->arena, invocation, optarg); break;
        case DISABLE_OUTPUT: invocation->discards_output = true; break;
        case VERIFY: options->verify = true; break;
        case PRINT_AFTER: options->print_after = optarg; break;
        case PRINT_AFTER_ALL: options->print_after = "all"; break;
        case TIME_PASSES: options->time_passes = true; break;
        case BISECT:
            options->bisects = strcmp(optarg, "-1") != 0;
            if (options->bisects) options->bisect_limit = parse_number("-opt-bisect-limit", optarg);
            break;
        case HARMLESS: break;
        case VERSION: print_version(command); return false;
        case 'h': print_text(command, string_from(invocation->is_llc ? llc_usage : opt_usage)); return false;
        default: set_target_option(command->arena, &options->target, option, optarg);
        }
    }
    if (command->argument_count - optind > 1) fail_usage("there may be only one input; see --help");
    invocation->input = optind < command->argument_count ? command->arguments[optind] : "-";
    return true;
}

static void compile_invocation(Command *command, const Invocation *invocation) {
    Input input = read_input(command, invocation->input);
    if (invocation->discards_output)
        compile_inputs(command, &input, 1, invocation->options);
    else
        compile_to_file(command, invocation->options, invocation->output);
}

void run_opt(Command *command) {
    Invocation invocation = {.options = {.level = 2, .goal = GOAL_SPEED, .output = OUTPUT_BITCODE}, .output = "-"};
    if (!parse_arguments(command, &invocation)) return;
    if (invocation.has_level && invocation.options.passes) fail_usage("give either a level or '-passes', not both");
    invocation.options.skips_optimizer = !invocation.has_level && !invocation.options.passes;
    if (invocation.discards_output) invocation.options.output = OUTPUT_IR_TEXT;
    compile_invocation(command, &invocation);
}

void run_llc(Command *command) {
    Invocation invocation = {
        .options = {.level = 2, .goal = GOAL_SPEED, .output = OUTPUT_ASSEMBLY, .skips_optimizer = true},
        .is_llc = true};
    if (!parse_arguments(command, &invocation)) return;
    if (!invocation.output && strcmp(invocation.input, "-") == 0) invocation.output = "-";
    // llc writes beside its input.
    if (!invocation.output)
        invocation.output =
            with_extension(command->arena, invocation.input, output_extension(invocation.options.output));
    compile_invocation(command, &invocation);
}

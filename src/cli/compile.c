// `thimble [OPTION]... INPUT...`: the compiler's own command line.
#include "base/tasks.h"
#include "cli/command.h"
#include "report/page.h"

static const char usage[] = "Usage: thimble [OPTION]... INPUT...\n"
                            "Compiles LLVM IR, as text or bitcode, for 32-bit ARM. '-' is standard input.\n"
                            "\n"
                            "  -O0 -O1 -O2 -O3 -Os -Oz     what to optimize for (default -O2)\n"
                            "  -c, -S, --emit-llvm         write an object (default), assembly, or IR text\n"
                            "  -o FILE                     the output; '-' is standard output\n"
                            "  --target=TRIPLE -mcpu=CPU -mfpu=FPU -mattr=+A,-B -mfloat-abi=ABI -marm -mthumb\n"
                            "                              the processor, if not the one that the IR names\n"
                            "  -fPIC -fPIE -fno-pic -ffunction-sections -fdata-sections     as in clang\n"
                            "  --whole-program --keep=SYMBOL,...   hide all but the kept symbols\n"
                            "  -jN                         threads; the output does not depend on them\n"
                            "  --verify --print-after=PASS --time-passes --bisect=N         inspect the passes\n"
                            "  --disable=NAME,...          leave out passes or techniques, to measure them\n"
                            "  --explain=FUNCTION          write an HTML page of the function after each pass\n"
                            "  --help --version\n"
                            "\n"
                            "Subcommands, each with its own --help:\n"
                            "  cc, c++     compile and link C and C++, with clang as the parser\n"
                            "  opt, llc    stand in for LLVM's tools\n"
                            "  as, dis     assemble and disassemble\n"
                            "  report      show where flash and stack go\n";

enum {
    EMIT_LLVM = 256,
    TARGET,
    WHOLE_PROGRAM,
    KEEP,
    VERIFY,
    PRINT_AFTER,
    TIME_PASSES,
    BISECT,
    DISABLE,
    EXPLAIN,
    VERSION
};

static const struct option names[] = {
    {"emit-llvm", no_argument, NULL, EMIT_LLVM},
    {"target", required_argument, NULL, TARGET},
    {"whole-program", no_argument, NULL, WHOLE_PROGRAM},
    {"keep", required_argument, NULL, KEEP},
    {"verify", no_argument, NULL, VERIFY},
    {"print-after", required_argument, NULL, PRINT_AFTER},
    {"time-passes", no_argument, NULL, TIME_PASSES},
    {"bisect", required_argument, NULL, BISECT},
    {"disable", required_argument, NULL, DISABLE},
    {"explain", required_argument, NULL, EXPLAIN},
    {"help", no_argument, NULL, 'h'},
    {"version", no_argument, NULL, VERSION},
    {0},
};

// Applies what follows "-f".
static void set_code_option(TargetOptions *options, const char *option) {
    static const struct {
        const char *name;
        RelocationModel model;
    } models[] = {{"PIC", RELOCATION_PIC},       {"pic", RELOCATION_PIC},       {"PIE", RELOCATION_PIE},
                  {"pie", RELOCATION_PIE},       {"no-pic", RELOCATION_STATIC}, {"no-PIC", RELOCATION_STATIC},
                  {"no-pie", RELOCATION_STATIC}, {"no-PIE", RELOCATION_STATIC}};
    for (size_t i = 0; i < COUNT_OF(models); i++) {
        if (strcmp(option, models[i].name) != 0) continue;
        options->relocation_model = models[i].model;
        return;
    }
    if (!set_section_option(options, option)) fail_usage("unknown option '-f%s'; see --help", option);
}

static unsigned parse_thread_count(const char *text) {
    uint64_t count = parse_number("-j", text);
    if (!count) fail_usage("option '-j' needs at least one thread");
    return (unsigned)MIN(count, MAXIMUM_THREADS);
}

static void write_explanation(Command *command, CompileOptions options, const char *path) {
    options.print_after = "all";
    compile_inputs(command, command->inputs.items, command->inputs.count, options);
    if (!command->log.count) fail_input("nothing uses '%s', so no pass ran on it", options.explained);
    Buffer page = {.arena = command->arena};
    append_explanation(&page, options.explained, buffer_string(&command->log));
    command->log.count = 0;
    write_output(command, path, (SparseBuffer){page});
}

void run_compile(Command *command) {
    CompileOptions options = {.level = 2, .goal = GOAL_SPEED};
    const char *output = NULL, *kept = NULL;
    bool emits_llvm = false;
    for (int option; (option = next_option(command, ":O:cSo:m:f:j:h", names, false)) != -1;) {
        switch (option) {
        case 'O': set_level(&options, optarg); break;
        case 'c': options.output = OUTPUT_OBJECT; break;
        case 'S': options.output = OUTPUT_ASSEMBLY; break;
        case 'o': output = optarg; break;
        case 'm':
            if (!set_machine_option(command->arena, &options.target, optarg))
                fail_usage("unknown option '-m%s'; see --help", optarg);
            break;
        case 'f': set_code_option(&options.target, optarg); break;
        case 'j': options.threads = parse_thread_count(optarg); break;
        case EMIT_LLVM: emits_llvm = true; break;
        case TARGET: options.triple = optarg; break;
        case WHOLE_PROGRAM: options.whole_program = true; break;
        case KEEP: kept = append_to_list(command->arena, kept, optarg); break;
        case VERIFY: options.verify = true; break;
        case PRINT_AFTER: options.print_after = optarg; break;
        case TIME_PASSES: options.time_passes = true; break;
        case BISECT:
            options.bisects = true;
            options.bisect_limit = parse_number("--bisect", optarg);
            break;
        case DISABLE: options.disabled = append_to_list(command->arena, options.disabled, optarg); break;
        case EXPLAIN: options.explained = optarg; break;
        case VERSION: print_version(command); return;
        default: print_text(command, string_from(usage)); return;
        }
    }
    if (optind >= command->argument_count) fail_usage("no input file; see --help");
    if (kept && !options.whole_program) fail_usage("option '--keep' needs '--whole-program'");
    if (kept) options.kept_symbols = string_from(kept);
    if (emits_llvm) options.output = OUTPUT_IR_TEXT;
    const char *extension = options.explained ? ".html" : output_extension(options.output);
    if (!output) output = default_output_path(command, command->arguments[optind], extension);
    for (int i = optind; i < command->argument_count; i++) read_input(command, command->arguments[i]);
    (options.explained ? write_explanation : compile_to_file)(command, options, output);
}

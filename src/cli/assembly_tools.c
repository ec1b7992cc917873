// `thimble as` and `thimble dis`.
#include "cli/command.h"
#include "driver/assemble.h"

#define PROCESSOR_HELP                                                                                                 \
    "  --target=TRIPLE     the architecture and instruction set, such as thumbv7em-none-eabihf\n"                      \
    "  -mcpu=, -march=, -mfpu=, -mattr=, -mthumb, -marm\n"                                                             \
    "                      as in clang and llc\n"

static const char assembler_help[] =
    "Usage: thimble as [OPTION]... FILE\n"
    "Assembles GNU syntax into an ARM object.\n\n"
    "  -o FILE             the object; by default the input's name with .o\n"
    "  -I FOLDER           where .include and .incbin also look\n"
    "  --defsym=NAME=VALUE define a symbol\n"
    "  --noexecstack       mark the object as needing no executable stack\n"
    "  -mimplicit-it=always\n"
    "                      add the IT blocks that conditional Thumb instructions need\n" PROCESSOR_HELP;

static const char disassembler_help[] = "Usage: thimble dis [OPTION]... FILE\n"
                                        "Lists the code of an ARM object or executable.\n\n"
                                        "  -o FILE             write there, not to standard output\n"
                                        "  --symbol=NAME       list this function alone\n" PROCESSOR_HELP;

enum { OPTION_TARGET = 256, OPTION_HELP, OPTION_VERSION, OPTION_SYMBOL, OPTION_DEFINE, OPTION_NO_EXECUTABLE_STACK };

typedef struct {
    AssemblyOptions options;
    const char *input, *output, *symbol;
} Request;

void set_assembly_machine_option(Command *command, AssemblyOptions *options, const char *option) {
    String value = string_from(option);
    String name = string_split(&value, '=');
    if (string_is(name, "arch")) {
        options->architecture = value.data;
    } else if (string_is(name, "implicit-it")) {
        const char *const choices[] = {"never", "arm", "thumb", "always", NULL};
        options->adds_it_blocks = parse_choice("-mimplicit-it", value.data, choices) >= 2;
    } else if (!set_machine_option(command->arena, &options->target, option)) {
        fail_usage("unknown option '-m%s'", option);
    }
}

// Returns false if the command has been answered already.
static bool read_request(Command *command, const char *letters, const struct option *names, const char *help,
                         Request *request) {
    AssemblyOptions *options = &request->options;
    listen_to(command, &options->target);
    for (int option; (option = next_option(command, letters, names, false)) != -1;) {
        switch (option) {
        case 'o': request->output = optarg; break;
        case 'm': set_assembly_machine_option(command, options, optarg); break;
        case 'I': vector_push(command->arena, &options->target.include_folders, optarg); break;
        case OPTION_DEFINE: vector_push(command->arena, &options->target.definitions, optarg); break;
        case OPTION_NO_EXECUTABLE_STACK: options->has_no_executable_stack = true; break;
        case OPTION_TARGET: options->triple = optarg; break;
        case OPTION_SYMBOL: request->symbol = optarg; break;
        case OPTION_VERSION: print_version(command); return false;
        default: print_text(command, string_from(help)); return false;
        }
    }
    if (optind + 1 != command->argument_count) fail_usage("expected one input file");
    request->input = command->arguments[optind];
    return true;
}

void run_as(Command *command) {
    static const struct option names[] = {
        {"target", required_argument, NULL, OPTION_TARGET},
        {"defsym", required_argument, NULL, OPTION_DEFINE},
        {"noexecstack", no_argument, NULL, OPTION_NO_EXECUTABLE_STACK},
        {"help", no_argument, NULL, OPTION_HELP},
        {"version", no_argument, NULL, OPTION_VERSION},
        {0},
    };
    Request request = {0};
    if (!read_request(command, ":o:m:I:", names, assembler_help, &request)) return;
    SparseBuffer object = assemble(command->arena, read_input(command, request.input), &request.options);
    write_output(command, request.output ? request.output : default_output_path(command, request.input, ".o"), object);
}

void run_dis(Command *command) {
    static const struct option names[] = {
        {"target", required_argument, NULL, OPTION_TARGET},
        {"symbol", required_argument, NULL, OPTION_SYMBOL},
        {"help", no_argument, NULL, OPTION_HELP},
        {"version", no_argument, NULL, OPTION_VERSION},
        {0},
    };
    Request request = {.output = "-"};
    if (!read_request(command, ":o:m:", names, disassembler_help, &request)) return;
    String listing = disassemble(command->arena, read_input(command, request.input), &request.options, request.symbol);
    write_output(command, request.output, sparse_from(listing));
}

// `thimble report`: where a linked image's flash, RAM and stack go, and whether they fit their budgets.
#include "report/report.h"

#include <inttypes.h>

#include "cli/command.h"

static const char usage[] =
    "Usage: thimble report [OPTION]... IMAGE\n"
    "Shows a linked ARM image's flash and RAM by section, file and symbol, and its worst-case stack depths.\n"
    "\n"
    "  --since=IMAGE              show the changes from an earlier build\n"
    "  --entry=FUNCTION,...       more entry points, such as tasks and callbacks\n"
    "  --calls=CALLER:CALLEE,...  all that a function calls through pointers; CALLER: says that it is nothing\n"
    "  --format=text|json|html    the default follows the output's extension\n"
    "  -o FILE                    the output (default standard output)\n"
    "  --rows=N                   the length of each table of text (default 15)\n"
    "  --max-flash=SIZE --max-ram=SIZE --max-stack=SIZE\n"
    "                             exit with status 1 above a size, such as 4096, 64K or 1M\n";

enum { SINCE = 256, ENTRY, CALLS, FORMAT, ROWS, MAX_FLASH, MAX_RAM, MAX_STACK, VERSION };

static const struct option names[] = {
    {"since", required_argument, NULL, SINCE},
    {"entry", required_argument, NULL, ENTRY},
    {"calls", required_argument, NULL, CALLS},
    {"format", required_argument, NULL, FORMAT},
    {"rows", required_argument, NULL, ROWS},
    {"max-flash", required_argument, NULL, MAX_FLASH},
    {"max-ram", required_argument, NULL, MAX_RAM},
    {"max-stack", required_argument, NULL, MAX_STACK},
    {"help", no_argument, NULL, 'h'},
    {"version", no_argument, NULL, VERSION},
    {0},
};

typedef enum { FORMAT_TEXT, FORMAT_JSON, FORMAT_HTML } Format;

#define NO_BUDGET INT64_MAX

typedef struct {
    const char *image, *earlier, *entries, *calls, *format, *output;
    uint64_t rows;
    int64_t flash, ram, stack;
} Request;

static int64_t parse_size(Arena *arena, const char *option, const char *text) {
    String digits = string_from(text);
    unsigned shift = !digits.length                          ? 0
                     : strchr("kK", text[digits.length - 1]) ? 10
                     : text[digits.length - 1] == 'M'        ? 20
                                                             : 0;
    digits.length -= shift != 0;
    uint64_t size = parse_number(option, string_copy(arena, digits).data);
    return (int64_t)(MIN(size, UINT32_MAX) << shift);
}

// Returns false if the arguments only asked for information.
static bool parse_request(Command *command, Request *request) {
    for (int option; (option = next_option(command, ":o:h", names, false)) != -1;) {
        switch (option) {
        case 'o': request->output = optarg; break;
        case SINCE: request->earlier = optarg; break;
        case ENTRY: request->entries = append_to_list(command->arena, request->entries, optarg); break;
        case CALLS: request->calls = append_to_list(command->arena, request->calls, optarg); break;
        case FORMAT: request->format = optarg; break;
        case ROWS: request->rows = parse_number("--rows", optarg); break;
        case MAX_FLASH: request->flash = parse_size(command->arena, "--max-flash", optarg); break;
        case MAX_RAM: request->ram = parse_size(command->arena, "--max-ram", optarg); break;
        case MAX_STACK: request->stack = parse_size(command->arena, "--max-stack", optarg); break;
        case VERSION: print_version(command); return false;
        default: print_text(command, string_from(usage)); return false;
        }
    }
    if (command->argument_count - optind != 1) fail_usage("a report is on one image; see --help");
    request->image = command->arguments[optind];
    return true;
}

static Format choose_format(const Request *request) {
    if (request->format)
        return parse_choice("--format", request->format, (const char *[]){"text", "json", "html", NULL});
    String path = string_from(request->output);
    return string_ends_with(path, STRING(".html"))   ? FORMAT_HTML
           : string_ends_with(path, STRING(".json")) ? FORMAT_JSON
                                                     : FORMAT_TEXT;
}

static const Image *load_image(Command *command, const char *path) {
    Input input = read_input(command, path);
    Image *image = NEW(command->arena, Image);
    *image = read_image(command->arena, input.name, input.contents);
    if (image->elf.type == ELF_FILE_RELOCATABLE)
        fail_at((Position){path}, "this is an object; a report needs a linked image");
    return image;
}

static void check_budget(const char *what, int64_t used, int64_t budget) {
    if (used <= budget) return;
    fail_input("%s takes %" PRId64 " bytes, which is %" PRId64 " over the budget of %" PRId64, what, used,
               used - budget, budget);
}

static void check_stack_budget(const Report *report, int64_t budget) {
    if (budget == NO_BUDGET) return;
    if (!report->stack.entries.count) fail_input("the stack cannot be checked, as no entry point has a symbol");
    FOR_EACH(entry, &report->stack.entries) {
        String name = report->image->routines.items[entry->routine].name;
        const char *what = string_format(report->image->arena, "the stack of '%.*s'", STRING_ARGUMENTS(name)).data;
        check_budget(what, entry->depth, budget);
        if (!entry_is_bounded(entry)) fail_input("%s has no known bound; the report says why", what);
    }
}

void run_report(Command *command) {
    Request request = {.output = "-", .rows = 15, .flash = NO_BUDGET, .ram = NO_BUDGET, .stack = NO_BUDGET};
    if (!parse_request(command, &request)) return;
    Format format = choose_format(&request);
    const Image *image = load_image(command, request.image);
    const Image *earlier = request.earlier ? load_image(command, request.earlier) : NULL;
    current_activity()->position.file = request.image;
    StackHints hints = {string_from(request.entries ? request.entries : ""),
                        string_from(request.calls ? request.calls : "")};
    Report report = make_report(image, earlier, hints);

    Buffer out = {.arena = command->arena};
    switch (format) {
    case FORMAT_TEXT: write_report_text(&out, &report, request.rows); break;
    case FORMAT_JSON: write_report_json(&out, &report); break;
    case FORMAT_HTML: write_report_html(&out, &report); break;
    }
    write_output(command, request.output, (SparseBuffer){out});
    check_budget("flash", report.total.now.flash, request.flash);
    check_budget("RAM", report.total.now.ram, request.ram);
    check_stack_budget(&report, request.stack);
}

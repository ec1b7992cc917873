// The program's entry: picks the subcommand, by the first argument or by the name that the program was called under,
// and turns its outcome into a message and an exit status.
#include <stdio.h>
#include <sysexits.h>

#include "cli/diagnostics.h"

typedef void Subcommand(Command *command);

static const struct {
    const char *name;
    Subcommand *run;
} subcommands[] = {
    {"cc", run_cc}, {"c++", run_cxx}, {"opt", run_opt},       {"llc", run_llc},
    {"as", run_as}, {"dis", run_dis}, {"report", run_report},
};

static Subcommand *find_subcommand(const char *name) {
    for (size_t i = 0; i < COUNT_OF(subcommands); i++)
        if (strcmp(name, subcommands[i].name) == 0) return subcommands[i].run;
    return NULL;
}

static void dispatch(void *argument) {
    Command *command = argument;
    const char *dash = command->argument_count ? strrchr(file_name_of(command->arguments[0]), '-') : NULL;
    Subcommand *run = dash ? find_subcommand(dash + 1) : NULL;
    if (!run && command->argument_count > 1 && (run = find_subcommand(command->arguments[1]))) {
        command->argument_count--;
        command->arguments++;
    }
    (run ? run : run_compile)(command);
}

int main(int argument_count, char **arguments) {
    static const int statuses[] = {
        [FAILURE_INPUT] = 1, [FAILURE_MEMORY] = 1, [FAILURE_USAGE] = 2, [FAILURE_INTERNAL] = EX_SOFTWARE};
    report_crashes_as_failures();
    setvbuf(stderr, NULL, _IOLBF, 0);
    Arena arena = {0};
    Command command = {&arena, argument_count, arguments, .log = {.arena = &arena}, .progress = create_progress_line()};
    Failure failure;
    bool has_finished = attempt(dispatch, &command, &failure);
    fwrite(buffer_string(&command.log).data, 1, command.log.count, stderr);
    if (!has_finished) print_diagnostic(&command, failure.message);
    remove_temporary_files();
    arena_destroy(&arena);
    return has_finished ? command.has_failed : statuses[failure.kind];
}

// What surrounds every pass: its name in diagnostics, its scratch memory, timing, bisection and dumps.
#include <inttypes.h>

#include "driver/compilation.h"

Step begin_step(Worker *worker, const char *name) {
    current_activity()->pass = name;
    uint64_t start = worker->compilation->options->time_passes ? thread_time_nanoseconds() : 0;
    return (Step){name, start, arena_mark(&worker->scratch)};
}

static PassTime *time_of(Worker *worker, const char *name) {
    FOR_EACH(time, &worker->times)
        if (time->name == name || strcmp(time->name, name) == 0) return time;
    vector_push(&worker->kept, &worker->times, (PassTime){name});
    return &vector_last(&worker->times);
}

void end_step(Worker *worker, Step step) {
    arena_release(&worker->scratch, step.scratch);
    if (!step.start) return;
    uint64_t elapsed = thread_time_nanoseconds() - step.start;
    PassTime *time = time_of(worker, step.name);
    time->nanoseconds += elapsed;
    time->runs++;
}

static bool is_listed(const char *list, const char *name) {
    for (String names = string_from(list); names.length;)
        if (string_is(string_split(&names, ','), name)) return true;
    return false;
}

bool may_take_step(Worker *worker, const char *name, const Symbol *symbol) {
    Compilation *compilation = worker->compilation;
    if (compilation->options->disabled && is_listed(compilation->options->disabled, name)) return false;
    if (!compilation->options->bisects || worker->is_searching) return true;
    uint64_t number = ++compilation->optional_steps;
    if (number == compilation->options->bisect_limit)
        buffer_format(compilation->log, "step %" PRIu64 ", the last to run, is %s on %s\n", number, name,
                      symbol ? symbol->name.data : "the module");
    return number <= compilation->options->bisect_limit;
}

bool start_dump(const Worker *worker, const char *name, const Symbol *symbol) {
    if (worker->is_searching || (worker->compilation->options->explained && !symbol->rule_log)) return false;
    const char *wanted = worker->compilation->options->print_after;
    if (!wanted || (strcmp(wanted, name) != 0 && strcmp(wanted, "all") != 0)) return false;
    buffer_format(worker->compilation->log, "; after %s\n", name);
    return true;
}

void print_pass_times(const Compilation *compilation) {
    const Worker *worker = &compilation->workers[0];
    uint64_t total = 0;
    FOR_EACH(time, &worker->times) total += time->nanoseconds;
    buffer_format(compilation->log, "%-28s %10s %7s %9s\n", "pass", "ms", "share", "runs");
    FOR_EACH(time, &worker->times)
        buffer_format(compilation->log, "%-28s %10.2f %6.1f%% %9" PRIu64 "\n", time->name,
                      (double)time->nanoseconds / 1e6, 100.0 * (double)time->nanoseconds / (double)total, time->runs);
    buffer_format(compilation->log, "%-28s %10.2f\n", "total", (double)total / 1e6);
}

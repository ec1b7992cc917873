// The table of passes, and the checks and dumps that follow each.
#include "driver/passes.h"

#include "analysis/evolution/cache.h"
#include "codegen/legalize/legalize.h"
#include "ir/verify.h"
#include "opt/combine/combine.h"
#include "opt/ipo/ipo.h"
#include "opt/loop/loop.h"
#include "opt/scalar/scalar.h"
#include "opt/vector/vector.h"
#include "llvm/print.h"

static const struct {
    const char *name;
    bool (*run)(Function *function);
} PASSES[PASS_COUNT] = {
#define PASS(identifier, name, function) {name, function},
#include "driver/passes.def"
#undef PASS
};

static const char SELECT[] = "select";
static const char PRINT_EVOLUTION[] = "print<scalar-evolution>";

static bool find_pass(String name, Pass *pass) {
    for (*pass = 0; *pass < PASS_COUNT; ++*pass)
        if (string_is(name, PASSES[*pass].name)) return true;
    return false;
}

static _Noreturn void reject_pass_name(String name, const MachinePass *machine_passes) {
    char room[sizeof(Failure)];
    Buffer names = {room, 0, sizeof room}; // far more than the names take, so it needs no arena
    for (Pass pass = 0; pass < PASS_COUNT; pass++) buffer_format(&names, " %s", PASSES[pass].name);
    if (machine_passes) buffer_format(&names, " %s", SELECT);
    for (const MachinePass *pass = machine_passes; pass && pass->name; pass++) buffer_format(&names, " %s", pass->name);
    fail_usage("there is no pass '%.*s'; the passes are%s", STRING_ARGUMENTS(name), names.items);
}

void check_pass_name(String name) {
    Pass pass;
    if (!find_pass(name, &pass) && !string_is(name, PRINT_EVOLUTION)) reject_pass_name(name, NULL);
}

void run_named_pass(Worker *worker, Function *function, String name) {
    Pass pass;
    if (find_pass(name, &pass))
        run_required_pass(worker, function, pass);
    else
        print_evolution(function, worker->compilation->log);
}

static const MachinePass *machine_passes_of(const Compilation *compilation) {
    return compilation->backend ? compilation->backend->passes : NULL;
}

static const MachinePass *find_machine_pass(const Compilation *compilation, String name) {
    for (const MachinePass *pass = machine_passes_of(compilation); pass && pass->name; pass++)
        if (string_is(name, pass->name)) return pass;
    return NULL;
}

void check_dump_name(const Compilation *compilation, const char *text) {
    Pass pass;
    String name = string_from(text);
    if (!string_is(name, "all") && !string_is(name, SELECT) && !find_pass(name, &pass) &&
        !find_machine_pass(compilation, name))
        reject_pass_name(name, machine_passes_of(compilation));
}

bool is_optional_pass(const Compilation *compilation, String name) {
    Pass pass;
    if (find_pass(name, &pass)) return pass != PASS_INLINE && pass != PASS_LOWER_HINTS && pass != PASS_LEGALIZE;
    const MachinePass *machine_pass = find_machine_pass(compilation, name);
    return machine_pass && machine_pass->kind == MACHINE_PASS_OPTIMIZATION;
}

// These passes follow one another, and say themselves when they have changed an instruction.
static bool keeps_evolutions(Pass pass) {
    return pass == PASS_IDIOMS || pass == PASS_INDUCTION || pass == PASS_SPECIALIZE || pass == PASS_UNROLL_FULLY;
}

bool run_required_pass(Worker *worker, Function *function, Pass pass) {
    Step step = begin_step(worker, PASSES[pass].name);
    if (!keeps_evolutions(pass)) forget_evolutions(function);
    bool changed = PASSES[pass].run(function);
    if (!keeps_evolutions(pass)) forget_evolutions(function);
    if (start_dump(worker, step.name, function->symbol)) print_function(function, worker->compilation->log);
    if (worker->compilation->options->verify) {
        verify_function(function, FAILURE_INTERNAL);
        verify_evolutions(function);
    }
    end_step(worker, step);
    return changed;
}

bool run_pass(Worker *worker, Function *function, Pass pass) {
    return function->goal != GOAL_NONE && may_take_step(worker, PASSES[pass].name, function->symbol) &&
           run_required_pass(worker, function, pass);
}

static void end_machine_step(Worker *worker, MachineFunction *function, Step step) {
    const Compilation *compilation = worker->compilation;
    if (start_dump(worker, step.name, function->symbol)) compilation->backend->print(function, compilation->log);
    if (function->is_checked) compilation->backend->verify(function);
    end_step(worker, step);
}

MachineFunction *run_machine_passes(Worker *worker, Function *function) {
    const Backend *backend = worker->compilation->backend;
    const CompileOptions *options = worker->compilation->options;
    Step step = begin_step(worker, SELECT);
    MachineFunction *machine = backend->select(function);
    machine->is_checked = options->verify;
    end_machine_step(worker, machine, step);
    for (const MachinePass *pass = backend->passes; pass->name; pass++) {
        bool is_optional = pass->kind == MACHINE_PASS_OPTIMIZATION;
        if (is_optional && (function->goal == GOAL_NONE || !may_take_step(worker, pass->name, function->symbol)))
            continue;
        step = begin_step(worker, pass->name);
        pass->run(machine);
        end_machine_step(worker, machine, step);
    }
    return machine;
}

void finish_machine_code(Worker *worker, MachineFunction *function) {
    const Compilation *compilation = worker->compilation;
    Step step = begin_step(worker, "finish");
    function->symbol->machine_code = compilation->backend->finish(function, &compilation->options->target,
                                                                  compilation->options->output, &worker->kept);
    end_step(worker, step);
}

// Trial compilation. A function is compiled as the estimates advise, and then again for each kind of choice that it
// has met, with that choice reversed. The back end prices the finished code, and a reversal stays if it pays. The
// trials of one function may together take a bounded number of instructions.
#include "driver/trials.h"

#include <float.h>

#include "driver/passes.h"
#include "ir/choices.h"
#include "ir/copy.h"
#include "ir/techniques.h"

// In values. -Os has more to gain, since its estimates lean toward speed.
enum { MINIMAL_BUDGET = 300, BUDGET = 1000 };

// Tuning may yet shrink a function, but hardly by more than this factor.
enum { MOST_SHRINKAGE = 4 };

typedef struct {
    Worker *worker;
    const Function *original; // compact
    TrialAction *action;
    Choices best;
    float lowest_price;
    MachineFunction *code; // of the best
} Trials;

static uint32_t budget_of(const Function *function) {
    return function->goal == GOAL_MINIMUM_SIZE ? MINIMAL_BUDGET : BUDGET;
}

bool may_have_trials(const Function *function) {
    return optimizes_for_size(function) && uses_technique(function->module, TECHNIQUE_TRIALS) &&
           function->value_count <= MOST_SHRINKAGE * budget_of(function);
}

static MachineFunction *compile_with(const Trials *trials, Choices *choices) {
    Worker *worker = trials->worker;
    Function *function = duplicate_function(trials->original, &worker->function_arena, &worker->scratch);
    function->choices = choices;
    return trials->action(worker, function);
}

static void try_reversing(Trials *trials, uint32_t reversed) {
    Worker *worker = trials->worker;
    const Compilation *compilation = worker->compilation;
    ArenaMark working = arena_mark(&worker->function_arena);
    Choices choices = {reversed};
    MachineFunction *machine = compile_with(trials, &choices);
    Step step = begin_step(worker, "finish");
    ArenaMark kept = arena_mark(&worker->kept);
    MachineFunction *code = compilation->backend->finish(machine, &compilation->options->target,
                                                         compilation->options->output, &worker->kept);
    float price = reversed || choices.met ? compilation->backend->price(machine, code) : 0;
    if (price < trials->lowest_price) {
        trials->best = choices;
        trials->lowest_price = price;
        trials->code = code;
    } else {
        arena_release(&worker->kept, kept);
    }
    end_step(worker, step);
    arena_release(&worker->function_arena, working);
}

static void search(void *argument) {
    Trials *trials = argument;
    uint32_t remaining = budget_of(trials->original) / trials->original->value_count;
    try_reversing(trials, 0);
    for (Choice choice = 0; choice < CHOICE_COUNT && remaining; choice++) {
        if (!(trials->best.met >> choice & 1)) continue;
        try_reversing(trials, trials->best.reversed | 1U << choice);
        remaining--;
    }
}

// Hides `work` from dumps and from --bisect.
static bool run_unseen(Trials *trials, void (*work)(void *), Failure *failure) {
    Symbol *symbol = trials->original->symbol;
    Buffer *rule_log = symbol->rule_log;
    symbol->rule_log = NULL;
    trials->worker->is_searching = true;
    bool has_succeeded = attempt(work, trials, failure);
    trials->worker->is_searching = false;
    symbol->rule_log = rule_log;
    return has_succeeded;
}

// Dumps and --bisect follow one more compilation of the winner.
void compile_by_trials(Worker *worker, const Function *function, TrialAction *action) {
    const CompileOptions *options = worker->compilation->options;
    Symbol *symbol = function->symbol;
    Trials trials = {worker, copy_function(function, &worker->function_arena, &worker->scratch), action,
                     .lowest_price = FLT_MAX};
    Failure failure;
    if (!run_unseen(&trials, search, &failure)) fail_again(&failure);
    if (options->print_after || options->bisects)
        finish_machine_code(worker, compile_with(&trials, &trials.best));
    else
        symbol->machine_code = trials.code;
}

static void finish_in_passing(void *argument) {
    Trials *trials = argument;
    Worker *worker = trials->worker;
    MachineFunction *machine = compile_with(trials, NULL);
    Step step = begin_step(worker, "finish");
    trials->code = worker->compilation->backend->finish(machine, &worker->compilation->options->target, OUTPUT_OBJECT,
                                                        &worker->function_arena);
    end_step(worker, step);
}

// What the back end refuses here, such as assembly that needs a constant, may be gone once the function is inlined.
uint32_t measure_by_trial(Worker *worker, const Function *compact, TrialAction *action) {
    Trials trials = {worker, compact, action};
    Failure failure;
    if (run_unseen(&trials, finish_in_passing, &failure)) return trials.code->code_size;
    if (failure.kind != FAILURE_INPUT) fail_again(&failure);
    return 0;
}

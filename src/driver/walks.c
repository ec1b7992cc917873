// Hands functions to workers, and gives each its target, its goal and its memory.
#include "driver/walks.h"

#include "ir/copy.h"
#include "opt/ipo/call_order.h"
#include "opt/ipo/reach.h"
#include "llvm/read.h"

// A thread costs about as much to start as this many small functions do to compile.
enum { FUNCTIONS_PER_THREAD = 8 };

typedef struct {
    Compilation *compilation;
    SymbolVector functions;
    FunctionAction *action;
    const char *stage;
    const Function **bodies; // as they were before the walk, which replaces them
} Walk;

static uint32_t target_key(const Symbol *symbol) {
    return symbol->signature->attributes.strings.index;
}

typedef struct {
    Compilation *compilation;
    const FunctionAttributes *attributes;
    const Target *target;
} TargetRequest;

static void ask_backend(void *argument) {
    TargetRequest *request = argument;
    Compilation *compilation = request->compilation;
    request->target =
        compilation->backend->configure(&compilation->module, &compilation->options->target, request->attributes);
}

const Target *target_for(Compilation *compilation, const FunctionAttributes *attributes) {
    TargetRequest request = {compilation, attributes, compilation->module_target};
    Failure failure;
    if (compilation->backend && !attempt(ask_backend, &request, &failure) &&
        (failure.kind != FAILURE_INPUT || !writes_ir(compilation->options)))
        fail_again(&failure);
    return request.target;
}

// Runs before the threads start, so that they only read the table.
static void configure_target(Compilation *compilation, const Symbol *symbol) {
    Module *module = &compilation->module;
    uint32_t *position = integer_map_slot(&module->arena, &compilation->target_positions, target_key(symbol));
    if (*position) return;
    *current_activity() = (Activity){symbol->position, symbol->name.data};
    vector_push(&module->arena, &compilation->targets, target_for(compilation, &symbol->signature->attributes));
    *position = compilation->targets.count;
}

static Goal goal_of(const Function *function, Goal requested) {
    if (function_has(function, FUNCTION_OPTNONE | FUNCTION_NAKED) || requested == GOAL_NONE) return GOAL_NONE;
    if (function_has(function, FUNCTION_MINSIZE)) return GOAL_MINIMUM_SIZE;
    return function_has(function, FUNCTION_OPTSIZE) ? MAX(requested, GOAL_SIZE) : requested;
}

static Worker *start_function(const Walk *walk, unsigned thread, uint32_t task) {
    const Symbol *symbol = walk->functions.items[task];
    const ProgressListener *progress = &walk->compilation->options->progress;
    if (progress->report && !thread) progress->report(progress->context, walk->stage, task + 1, walk->functions.count);
    Worker *worker = &walk->compilation->workers[thread];
    arena_reset(&worker->function_arena);
    *current_activity() = (Activity){symbol->position, symbol->name.data};
    return worker;
}

void keep_body(Worker *worker, Function *function) {
    Step step = begin_step(worker, "copy");
    function->symbol->body = copy_function(function, &worker->kept, &worker->scratch);
    end_step(worker, step);
}

void adopt_body(Worker *worker, Symbol *symbol) {
    symbol->body = arena_copy(&worker->kept, symbol->body, sizeof *symbol->body);
    symbol->body->arena = &worker->kept;
    symbol->body->scratch = &worker->scratch;
}

static void read_one_body(void *context, unsigned thread, uint32_t task) {
    const Walk *walk = context;
    const Compilation *compilation = walk->compilation;
    Symbol *symbol = walk->functions.items[task];
    Worker *worker = start_function(walk, thread, task);
    Step step = begin_step(worker, "read bodies");
    Function *function = read_body(symbol, &worker->function_arena, &worker->scratch);
    end_step(worker, step);
    *current_activity() = (Activity){symbol->position, symbol->name.data};
    function->target =
        compilation->targets.items[integer_map_get(&compilation->target_positions, target_key(symbol)) - 1];
    function->level = compilation->options->level;
    function->goal = goal_of(function, compilation->options->goal);
    if (walk->action) walk->action(worker, function);
    keep_body(worker, function);
}

static void work_on_one_body(void *context, unsigned thread, uint32_t task) {
    const Walk *walk = context;
    const Symbol *symbol = walk->functions.items[task];
    Worker *worker = start_function(walk, thread, task);
    Step step = begin_step(worker, "copy");
    Function *function = duplicate_function(symbol->body, &worker->function_arena, &worker->scratch);
    end_step(worker, step);
    walk->action(worker, function);
}

static bool would_wait(void *context, uint32_t task) {
    const Walk *walk = context;
    return has_unfinished_callee(walk->bodies[task]);
}

static void run_walk(Compilation *compilation, Tasks tasks) {
    Module *module = &compilation->module;
    module->walk = &tasks;
    unsigned thread_count = MIN(compilation->worker_count, tasks.count / FUNCTIONS_PER_THREAD + 1);
    run_tasks(&tasks, &compilation->crew, thread_count, &module->arena);
    module->walk = NULL;
    *current_activity() = (Activity){0};
}

// No function has a rank yet, so none looks at the work done on another.
static void read_wave(void *context, const SymbolVector *functions) {
    Walk *walk = context;
    walk->functions = *functions;
    FOR_EACH(symbol, functions) configure_target(walk->compilation, *symbol);
    run_walk(walk->compilation, (Tasks){read_one_body, walk, functions->count});
}

void read_reached_bodies(Compilation *compilation, bool keeps_everything, FunctionAction *action) {
    Walk walk = {.compilation = compilation, .action = action, "reading"};
    find_reached_symbols(&compilation->module, &(ReachOptions){keeps_everything, read_wave, &walk},
                         &compilation->module.arena);
}

void walk_bottom_up(Compilation *compilation, const char *stage, FunctionAction *action) {
    Arena *arena = &compilation->module.arena;
    Walk walk = {compilation, rank_functions(&compilation->module, arena), action, stage};
    walk.bodies = NEW_UNINITIALIZED(arena, const Function *, walk.functions.count);
    for (uint32_t task = 0; task < walk.functions.count; task++) walk.bodies[task] = walk.functions.items[task]->body;
    run_walk(compilation, (Tasks){work_on_one_body, &walk, walk.functions.count, would_wait});
}

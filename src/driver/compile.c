// The stages of a compilation: read, optimize, generate code, write.
#include "driver/compile.h"

#include "arch/arm/backend.h"
#include "driver/passes.h"
#include "driver/pipeline.h"
#include "driver/walks.h"
#include "ir/techniques.h"
#include "opt/ipo/ipo.h"
#include "opt/ipo/reach.h"
#include "llvm/print.h"
#include "llvm/read.h"
#include "llvm/write.h"

static const Backend *const BACKENDS[] = {&ARM_BACKEND};

static const Backend *backend_for(String triple) {
    for (size_t index = 0; index < COUNT_OF(BACKENDS); index++)
        if (BACKENDS[index]->data_layout(triple)) return BACKENDS[index];
    return NULL;
}

static String default_data_layout(String triple) {
    const Backend *backend = backend_for(triple);
    return string_from(backend ? backend->data_layout(triple) : "");
}

static bool takes_module_as_written(const CompileOptions *options) {
    bool only_converts = writes_ir(options) && options->goal == GOAL_NONE && !options->whole_program;
    return options->skips_optimizer || options->passes || only_converts;
}

static void read_inputs(Compilation *compilation, const Input *inputs, uint32_t input_count) {
    const CompileOptions *options = compilation->options;
    ReadOptions reading = {.default_data_layout = default_data_layout,
                           .keeps_block_names = writes_ir(options) || options->print_after,
                           .joins_blocks = !takes_module_as_written(options)};
    if (options->triple) {
        reading.triple = string_from(options->triple);
        reading.data_layout = default_data_layout(reading.triple);
    }
    Step step = begin_step(compilation->workers, "read module");
    for (uint32_t index = 0; index < input_count; index++) {
        current_activity()->position = (Position){inputs[index].name};
        read_module(&compilation->module, inputs[index].name, inputs[index].contents, &reading);
    }
    if (input_count > 1) rename_runtime_namesakes(&compilation->module);
    end_step(compilation->workers, step);
    compilation->module.input_count = input_count;
    compilation->module.read_symbol_count = compilation->module.symbols.count;
    *current_activity() = (Activity){{inputs[0].name}};
}

static void choose_backend(Compilation *compilation) {
    Module *module = &compilation->module;
    const Backend *backend = compilation->backend = backend_for(module->triple);
    if (!backend && !writes_ir(compilation->options)) {
        if (!module->triple.length) fail_input("the input names no target triple; give one with --target");
        fail_input("cannot generate code for the target triple '%.*s'", STRING_ARGUMENTS(module->triple));
    }
    compilation->module_target = generic_target(module);
    compilation->module_target = target_for(compilation, NULL);
    if (!compilation->module_target->backend) compilation->backend = NULL;
}

static void optimize_and_keep(Worker *worker, Function *function) {
    uint32_t chain_length = absorbed_chain_length(function);
    if (optimize_function(worker, function))
        keep_body(worker, function);
    else
        adopt_body(worker, function->symbol);
    summarize_for_inlining(function->symbol->body, chain_length);
    if (!writes_ir(worker->compilation->options)) measure_for_inlining(worker, function->symbol->body);
}

static void tune_and_keep(Worker *worker, Function *function) {
    tune_function(worker, function);
    keep_body(worker, function);
}

static void run_named_passes(Worker *worker, Function *function) {
    for (String names = string_from(worker->compilation->options->passes); names.length;)
        run_named_pass(worker, function, string_split(&names, ','));
    keep_body(worker, function);
    summarize_for_inlining(function->symbol->body, 0);
}

// Their bodies were there only to be inlined.
static void drop_available_externally(Module *module) {
    FOR_EACH_SYMBOL(symbol, module)
        if (symbol->linkage == LINKAGE_AVAILABLE_EXTERNALLY && symbol->kind <= SYMBOL_VARIABLE) drop_definition(symbol);
}

static void run_module_pass(Compilation *compilation, const char *name, void (*pass)(Module *, Arena *)) {
    Worker *worker = compilation->workers;
    if (compilation->options->goal == GOAL_NONE || !may_take_step(worker, name, NULL)) return;
    Step step = begin_step(worker, name);
    pass(&compilation->module, &worker->scratch);
    end_step(worker, step);
}

static void run_module_passes(Compilation *compilation) {
    run_module_pass(compilation, "variables", simplify_variables);
    run_module_pass(compilation, "signatures", simplify_signatures);
}

// A misspelled name would otherwise give an empty output and no hint of the cause.
static void warn_if_nothing_is_kept(const Compilation *compilation) {
    FOR_EACH_SYMBOL(symbol, &compilation->module)
        if (symbol->is_definition && (symbol->is_used || !symbol_is_local(symbol))) return;
    const TargetOptions *options = &compilation->options->target;
    if (options->warn)
        options->warn(options->warning_context, "warning: the whole program is dropped: no kept symbol is defined");
}

// A table that a pass has made goes with its function. A later inliner would carry a use out of the group.
static void detach_made_tables(Module *module) {
    FOR_EACH_SYMBOL(symbol, module)
        if (symbol->index >= module->read_symbol_count && symbol->kind == SYMBOL_VARIABLE) symbol->comdat = NULL;
}

static void optimize_module(Compilation *compilation) {
    const CompileOptions *options = compilation->options;
    run_module_pass(compilation, "library", describe_library_functions);
    read_reached_bodies(compilation, false, clean_up_function);
    if (options->whole_program) {
        internalize(&compilation->module, options->kept_symbols);
        warn_if_nothing_is_kept(compilation);
        read_reached_bodies(compilation, false, NULL);
    }
    run_module_passes(compilation);
    walk_bottom_up(compilation, "optimizing", optimize_and_keep);
    drop_available_externally(&compilation->module);
    read_reached_bodies(compilation, false, NULL);
    run_module_passes(compilation);
    if (!writes_ir(options) && uses_technique(&compilation->module, TECHNIQUE_RESIDENT))
        run_module_pass(compilation, "resident", choose_resident_parameters);
    compilation->neighbours = find_neighbours(&compilation->module, &options->target, &compilation->module.arena);
    walk_bottom_up(compilation, "compiling", writes_ir(options) ? tune_and_keep : tune_and_generate);
}

static void take_module_as_written(Compilation *compilation) {
    const CompileOptions *options = compilation->options;
    if (!writes_ir(options)) drop_available_externally(&compilation->module);
    read_reached_bodies(compilation, true, NULL);
    if (options->passes) walk_bottom_up(compilation, "optimizing", run_named_passes);
    if (!writes_ir(options)) walk_bottom_up(compilation, "compiling", generate_code);
}

// The writer can then have their memory.
static void destroy_working_arenas(Compilation *compilation) {
    for (Worker *worker = compilation->workers; worker < compilation->workers + compilation->worker_count; worker++) {
        arena_destroy(&worker->function_arena);
        arena_destroy(&worker->scratch);
    }
}

static void write_output(Compilation *compilation, SparseBuffer *output) {
    const CompileOptions *options = compilation->options;
    Step step = begin_step(compilation->workers, "write");
    if (options->output == OUTPUT_BITCODE)
        write_bitcode(&compilation->module, &output->bytes);
    else if (options->output == OUTPUT_IR_TEXT)
        print_module(&compilation->module, &output->bytes);
    else
        compilation->backend->emit(&compilation->module, compilation->module_target, &options->target, options->output,
                                   output);
    end_step(compilation->workers, step);
}

static void check_pass_names(const Compilation *compilation) {
    const CompileOptions *options = compilation->options;
    if (options->print_after) check_dump_name(compilation, options->print_after);
    for (String names = string_from(options->passes ? options->passes : ""); names.length;)
        check_pass_name(string_split(&names, ','));
}

static uint32_t technique_bit(String name) {
#define TECHNIQUE(identifier, text)                                                                                    \
    if (string_is(name, text)) return 1U << TECHNIQUE_##identifier;
    FOR_EACH_TECHNIQUE(TECHNIQUE)
#undef TECHNIQUE
    return 0;
}

// Passes are turned off as they come up, by may_take_step.
static void disable_techniques(Compilation *compilation) {
    for (String names = string_from(compilation->options->disabled); names.length;) {
        String name = string_split(&names, ',');
        compilation->module.disabled_techniques |= technique_bit(name);
#define TECHNIQUE(identifier, text) " " text
        if (!technique_bit(name) && !is_optional_pass(compilation, name))
            fail_usage("cannot disable '%.*s'; name an optional pass, or one of" FOR_EACH_TECHNIQUE(TECHNIQUE),
                       STRING_ARGUMENTS(name));
#undef TECHNIQUE
    }
}

static void mark_explained_function(Compilation *compilation) {
    const char *name = compilation->options->explained;
    Symbol *symbol = find_symbol(&compilation->module, string_from(name));
    if (!symbol || symbol->kind != SYMBOL_FUNCTION || !symbol->is_definition)
        fail_input("the input defines no function '%s'", name);
    symbol->rule_log = compilation->log;
}

typedef struct {
    Compilation compilation;
    const Input *inputs;
    uint32_t input_count;
    SparseBuffer *output;
} Job;

static void run_job(void *argument) {
    Job *job = argument;
    Compilation *compilation = &job->compilation;
    const CompileOptions *options = compilation->options;
    module_initialize(&compilation->module);
    read_inputs(compilation, job->inputs, job->input_count);
    choose_backend(compilation);
    check_pass_names(compilation);
    if (options->disabled) disable_techniques(compilation);
    if (options->explained) mark_explained_function(compilation);
    if (takes_module_as_written(options))
        take_module_as_written(compilation);
    else
        optimize_module(compilation);
    *current_activity() = (Activity){{job->inputs[0].name}};
    if (writes_ir(options)) detach_made_tables(&compilation->module);
    destroy_working_arenas(compilation);
    write_output(compilation, job->output);
    if (options->needs_own_object)
        *options->needs_own_object =
            compilation->module.assembly.length || compilation->module.assembly_names_unmarked_local;
    if (options->time_passes) print_pass_times(compilation);
}

static unsigned choose_worker_count(const CompileOptions *options) {
    // Dumps, times and step numbers follow one order of work.
    if (options->print_after || options->time_passes || options->bisects || options->passes) return 1;
    return MIN(options->threads ? options->threads : processor_count(), (unsigned)MAXIMUM_THREADS);
}

void compile(const Input *inputs, uint32_t input_count, const CompileOptions *options, SparseBuffer *output,
             Buffer *log) {
    Job job = {
        {.options = options, .log = log, .worker_count = choose_worker_count(options)}, inputs, input_count, output};
    Compilation *compilation = &job.compilation;
    compilation->crew = CREW_INITIALIZER;
    Arena empty = arena_for(&compilation->module);
    for (unsigned index = 0; index < compilation->worker_count; index++)
        compilation->workers[index] = (Worker){compilation, empty, empty, empty};
    Failure failure;
    bool succeeded = attempt(run_job, &job, &failure);
    dismiss_crew(&compilation->crew);
    destroy_working_arenas(compilation);
    for (unsigned index = 0; index < compilation->worker_count; index++)
        arena_destroy(&compilation->workers[index].kept);
    module_destroy(&compilation->module);
    if (!succeeded) fail_again(&failure);
}

// The public interface of include/thimble.h: checks and translates its arguments, and catches every failure.
#include <stdlib.h>
#include <thimble.h>

#include "base/tasks.h"
#include "driver/compile.h"

typedef struct {
    Arena arena;
    const ThimbleInput *inputs;
    size_t input_count;
    ThimbleOptions options;
    ThimbleOutput *output;
} Call;

static void pass_warning_on(void *context, const char *message) {
    const ThimbleOptions *options = context;
    if (options->diagnose) options->diagnose(options->context, THIMBLE_WARNING, message);
}

static CompileOptions translate_options(ThimbleOptions *given) {
    static const CompileOptions levels[] = {[THIMBLE_DEFAULT_LEVEL] = {2, GOAL_SPEED},
                                            [THIMBLE_O0] = {0, GOAL_NONE},
                                            [THIMBLE_O1] = {1, GOAL_SPEED},
                                            [THIMBLE_O2] = {2, GOAL_SPEED},
                                            [THIMBLE_O3] = {3, GOAL_SPEED},
                                            [THIMBLE_OS] = {2, GOAL_SIZE},
                                            [THIMBLE_OZ] = {2, GOAL_MINIMUM_SIZE}};
    static const OutputKind outputs[] = {OUTPUT_OBJECT, OUTPUT_ASSEMBLY, OUTPUT_IR_TEXT};
    static const RelocationModel models[] = {RELOCATION_FROM_MODULE, RELOCATION_STATIC, RELOCATION_PIC, RELOCATION_PIE};
    if (given->level >= COUNT_OF(levels) || given->output >= COUNT_OF(outputs) ||
        given->relocation_model >= COUNT_OF(models))
        fail_usage("an option is none of its enumeration's values");
    const char *abi = given->float_abi;
    if (abi && strcmp(abi, "soft") != 0 && strcmp(abi, "softfp") != 0 && strcmp(abi, "hard") != 0)
        fail_usage("unknown float ABI '%s'", abi);

    CompileOptions options = levels[given->level];
    options.output = outputs[given->output];
    options.triple = given->triple;
    options.target = (TargetOptions){.cpu = given->cpu,
                                     .fpu = given->fpu,
                                     .features = given->features,
                                     .float_abi = abi,
                                     .relocation_model = models[given->relocation_model],
                                     .function_sections = given->function_sections,
                                     .data_sections = given->data_sections,
                                     .warn = pass_warning_on,
                                     .warning_context = given};
    options.whole_program = given->kept_symbols != NULL;
    if (given->kept_symbols) options.kept_symbols = string_from(given->kept_symbols);
    options.threads = MIN(MAX(given->threads, 1), MAXIMUM_THREADS);
    options.verify = given->verify;
    return options;
}

static void run_call(void *argument) {
    Call *call = argument;
    if (!call->input_count) fail_usage("there is no input");
    Input *inputs = NEW_ARRAY(&call->arena, Input, call->input_count);
    for (size_t i = 0; i < call->input_count; i++) {
        const ThimbleInput *input = &call->inputs[i];
        inputs[i] = (Input){input->name ? input->name : "<memory>", {input->size ? input->bytes : "", input->size}};
    }
    CompileOptions options = translate_options(&call->options);
    SparseBuffer result = {.bytes.arena = &call->arena};
    Buffer log = {.arena = &call->arena};
    compile(inputs, (uint32_t)call->input_count, &options, &result, &log);

    size_t size = sparse_size(&result);
    char *bytes = malloc(size + 1);
    if (!bytes) fail_memory();
    sparse_copy(&result, bytes);
    bytes[size] = '\0';
    *call->output = (ThimbleOutput){bytes, size};
}

ThimbleStatus thimble_compile(const ThimbleInput *inputs, size_t input_count, const ThimbleOptions *options,
                              ThimbleOutput *output) {
    static const ThimbleStatus statuses[] = {[FAILURE_NONE] = THIMBLE_SUCCESS,
                                             [FAILURE_INPUT] = THIMBLE_BAD_INPUT,
                                             [FAILURE_USAGE] = THIMBLE_BAD_OPTIONS,
                                             [FAILURE_MEMORY] = THIMBLE_OUT_OF_MEMORY,
                                             [FAILURE_INTERNAL] = THIMBLE_INTERNAL_ERROR};
    *output = (ThimbleOutput){0};
    Call call = {.inputs = inputs, .input_count = input_count, .output = output};
    if (options) call.options = *options;
    Failure failure;
    bool has_succeeded = attempt(run_call, &call, &failure);
    arena_destroy(&call.arena);
    if (!has_succeeded && call.options.diagnose)
        call.options.diagnose(call.options.context, THIMBLE_ERROR, failure.message);
    return statuses[failure.kind];
}

const char *thimble_version(void) {
    return THIMBLE_VERSION;
}

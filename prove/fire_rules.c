// fire_rules FILE.ll
// Tries the generated matcher on the examples that prove/firing.py writes, and prints the names of the rules that fire.
//
// A function is named after its rule and returns what the rule matches. The variable "NAME values" holds its arguments,
// the result that Z3 expects, and the bits of that which matter. The rule is applied alone, and must keep the result.
// Then the whole combiner must come to rest on the function, so that no rules undo each other.
#include <stdio.h>

#include "opt/combine/combine.h"
#include "opt/combine/sweep.h"
#include "target/target.h"
#include "llvm/read.h"

// So that the rules for a machine with the instruction apply; those for one without have no guard.
static bool has_ctlz(const Builder *builder, Value value) {
    (void)builder, (void)value;
    return true;
}

#include "rules/legalize.inc"

enum { MOST_SWEEPS = 6 };

typedef struct {
    const char *path;
    Module module;
    Arena arena, scratch;
} Job;

static bool is_own_rule(const Builder *builder, const char *rule) {
    return !builder->depth && string_is(builder->function->symbol->name, rule);
}

// The function's attribute is its rule's kind, or group.
static bool is_of_kind(const Function *function, const char *kind) {
    return string_attribute(function->module, &function->symbol->signature->attributes, string_from(kind)).data;
}

static Value example_value(Function *function, uint32_t position) {
    String name = string_format(function->scratch, "%s values", function->symbol->name.data);
    Initializer values = find_symbol(function->module, name)->initializer;
    return constant_member(function, values.pool, values.value, position);
}

static Value evaluate(Function *function, Value value) {
    if (is_constant(function, value)) return value;
    if (opcode_of(function, value) == OP_ARGUMENT)
        return example_value(function, instruction_of(function, value)->extra);
    Instruction instruction = resolved_instruction(function, value);
    FOR_EACH_OPERAND(input, function, value) instruction.operands[input_at.index] = evaluate(function, input);
    Value constant = fold_constants(function, instruction);
    if (!constant.index) fail_input("an instruction does not fold");
    return constant;
}

static void check_result(Function *function, Value value, uint64_t mask) {
    if (!mask) return;
    Value result = evaluate(function, value);
    Value expected = example_value(function, function->argument_count);
    if (is_undefined(function, result) ||
        (constant_word(function, result, 0) ^ constant_word(function, expected, 0)) & mask)
        fail_input("the result is not the one that Z3 expects");
}

static Function *read_example(Job *job, Symbol *symbol) {
    Function *function = read_body(symbol, &job->arena, &job->scratch);
    function->target = generic_target(&job->module);
    function->goal = GOAL_SPEED;
    function->is_legalized = is_of_kind(function, "late");
    FOR_EACH_INSTRUCTION(value, function, function->entry) {
        Value constant = opcode_of(function, value) == OP_ADD
                             ? fold_constants(function, resolved_instruction(function, value))
                             : NO_VALUE;
        if (constant.index) replace_value(function, value, constant);
    }
    return function;
}

static bool fires(Function *function) {
    Value root = operand(function, terminator_of(function, function->entry), 0);
    uint64_t mask = constant_bits(function, example_value(function, function->argument_count + 1));
    check_result(function, root, mask);
    Builder builder = builder_before(function, root);
    builder.may_apply = is_own_rule;
    builder.is_combining = true;
    Instruction instruction = resolved_instruction(function, root);
    Value result = is_of_kind(function, "trim")     ? rewrite_demanded(&builder, &instruction, mask)
                   : is_of_kind(function, "expand") ? expand_by_rules(&builder, &instruction)
                                                    : rewrite(&builder, &instruction);
    if (result.index) check_result(function, result, mask);
    return result.index;
}

static void run(void *argument) {
    Job *job = argument;
    module_initialize(&job->module);
    read_module(&job->module, job->path, input_file_open(&job->arena, job->path).contents, &(ReadOptions){0});
    FOR_EACH_SYMBOL(symbol, &job->module) {
        if (symbol->kind != SYMBOL_FUNCTION || !symbol->is_definition) continue;
        current_activity()->function = symbol->name.data;
        if (fires(read_example(job, symbol))) puts(symbol->name.data);
        Function *function = read_example(job, symbol);
        for (unsigned sweeps = 0; combine(function); sweeps++)
            if (sweeps == MOST_SWEEPS) fail_input("rewriting does not end");
    }
}

int main(int count, char **arguments) {
    if (count != 2) {
        fputs("usage: fire_rules FILE.ll\n", stderr);
        return 2;
    }
    static Job job;
    job.path = arguments[1];
    Failure failure;
    if (attempt(run, &job, &failure)) return 0;
    fprintf(stderr, "%s\n", failure.message);
    return 1;
}

// generate_rules OUTPUT FILE...
// Turns rule files into C, or if OUTPUT ends in .json, into one line of JSON for each rule.
#include <stdio.h>

#include "base/map.h"
#include "base/system.h"
#include "rules.h"

typedef struct {
    Arena arena;
    const char *output;
    char *const *inputs;
    unsigned input_count;
} Job;

static void write_c(Buffer *out, RuleVector rules) {
    static const char *const QUIET[] = {"unused-variable", "unused-but-set-variable", "unused-parameter",
                                        "unused-function", "tautological-compare",    "type-limits"};
    buffer_append_text(out, "// Generated from rule files.\n#pragma GCC diagnostic push\n");
    for (unsigned index = 0; index < COUNT_OF(QUIET); index++)
        buffer_format(out, "#pragma GCC diagnostic ignored \"-W%s\"\n", QUIET[index]);
    write_matchers(out, rules);
    buffer_append_text(out, "#pragma GCC diagnostic pop\n");
}

static void generate(void *argument) {
    Job *job = argument;
    Arena *arena = &job->arena;
    RuleTextVector texts = read_rule_files(arena, job->inputs, job->input_count);
    RuleVector rules = {0};
    StringMap names = {0};
    FOR_EACH(text, &texts) {
        Rule *rule = parse_rule(arena, *text);
        check_rule(arena, rule);
        uint32_t *is_taken = string_map_slot(arena, &names, string_from(rule->name));
        if (rule->kind <= RULE_TRIM && (*is_taken)++) REJECT(rule, "another rule has that name");
        vector_push(arena, &rules, rule);
    }
    Buffer out = {.arena = arena};
    if (string_ends_with(string_from(job->output), STRING(".json")))
        write_json(&out, rules);
    else
        write_c(&out, rules);
    write_output_file(arena, job->output, (SparseBuffer){out});
}

int main(int count, char **arguments) {
    if (count < 3) {
        fputs("usage: generate_rules OUTPUT FILE...\n", stderr);
        return 2;
    }
    Job job = {.output = arguments[1], .inputs = arguments + 2, .input_count = (unsigned)count - 2};
    Failure failure;
    bool succeeded = attempt(generate, &job, &failure);
    if (!succeeded) fprintf(stderr, "%s\n", failure.message);
    arena_destroy(&job.arena);
    return !succeeded;
}

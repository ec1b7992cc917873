// generate_isa HEADER TABLES ENCODER FILE.isa...
#include <stdio.h>
#include <unistd.h>

#include "base/system.h"
#include "table.h"

enum { FIRST_INPUT = 4 };

// An unchanged file keeps its time, so that what includes it is not built again.
static void generate(const Table *table, const char *path, void (*emit)(const Table *, Buffer *)) {
    Buffer out = {.arena = table->arena};
    buffer_append_text(&out, "// Generated from src/arch/arm/isa/table by gen/isa.\n");
    emit(table, &out);
    if (access(path, R_OK) == 0 && string_equals(input_file_open(table->arena, path).contents, buffer_string(&out)))
        return;
    write_output_file(table->arena, path, (SparseBuffer){out});
}

typedef struct {
    Arena arena;
    char **arguments;
} Job;

static void run(void *argument) {
    Job *job = argument;
    Table table = {.arena = &job->arena};
    for (char **path = job->arguments + FIRST_INPUT; *path; path++) parse_lines(&table, expand_file(&table, *path));
    generate(&table, job->arguments[1], emit_opcode_header);
    generate(&table, job->arguments[2], emit_tables);
    generate(&table, job->arguments[3], emit_encoder);
}

int main(int count, char **arguments) {
    if (count <= FIRST_INPUT) {
        fputs("usage: generate_isa HEADER TABLES ENCODER FILE.isa...\n", stderr);
        return 2;
    }
    Job job = {.arguments = arguments};
    Failure failure;
    bool succeeded = attempt(run, &job, &failure);
    if (!succeeded) fprintf(stderr, "%s\n", failure.message);
    arena_destroy(&job.arena);
    return !succeeded;
}

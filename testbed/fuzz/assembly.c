// Assembles text, and disassembles the object.
#include "driver/assemble.h"
#include "target.h"

typedef struct {
    String input;
    Arena arena;
} Trial;

static void assemble_and_list(void *argument) {
    Trial *trial = argument;
    AssemblyOptions options = {.triple = "armv7a-none-eabihf", .target = {.cpu = "cortex-a15", .fpu = "neon-vfpv4"}};
    String object = assemble(&trial->arena, (Input){"input", trial->input}, &options);
    disassemble(&trial->arena, (Input){"object", object}, &options, NULL);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    Trial trial = {{(const char *)bytes, size}};
    if (!may_include_files(trial.input)) run_trial(assemble_and_list, &trial);
    arena_destroy(&trial.arena);
    return 0;
}

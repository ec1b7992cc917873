// Reads an ELF file, and disassembles it.
#include "driver/assemble.h"
#include "target.h"

typedef struct {
    String input;
    Arena arena;
} Trial;

static void read_file(void *argument) {
    Trial *trial = argument;
    disassemble(&trial->arena, (Input){"input", trial->input}, &(AssemblyOptions){0}, NULL);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    Trial trial = {{(const char *)bytes, size}};
    run_trial(read_file, &trial);
    arena_destroy(&trial.arena);
    return 0;
}

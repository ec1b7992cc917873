// Reads an ELF file.
#include "obj/elf_reader.h"
#include "target.h"

typedef struct {
    String input;
    Arena arena;
} Trial;

static void read_file(void *argument) {
    Trial *trial = argument;
    elf_read(&trial->arena, "input", trial->input);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    Trial trial = {{(const char *)bytes, size}};
    run_trial(read_file, &trial);
    arena_destroy(&trial.arena);
    return 0;
}

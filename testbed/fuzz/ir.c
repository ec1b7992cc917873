// Reads IR text or bitcode, as its seeds are, checks each body as if a pass had made it, and writes both forms.
#include "ir/verify.h"
#include "target.h"
#include "llvm/print.h"
#include "llvm/read.h"
#include "llvm/write.h"

typedef struct {
    String input;
    Module module;
    Arena arena, scratch;
} Trial;

static void read_and_write(void *argument) {
    Trial *trial = argument;
    module_initialize(&trial->module);
    read_module(&trial->module, "input", trial->input, &(ReadOptions){.keeps_block_names = true});
    FOR_EACH_SYMBOL(symbol, &trial->module) {
        if (!symbol->source) continue;
        symbol->body = read_body(symbol, &trial->arena, &trial->scratch);
        verify_function(symbol->body, FAILURE_INTERNAL);
    }
    print_module(&trial->module, &(Buffer){.arena = &trial->arena});
    write_bitcode(&trial->module, &(Buffer){.arena = &trial->arena});
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    Trial trial = {{(const char *)bytes, size}};
    run_trial(read_and_write, &trial);
    module_destroy(&trial.module);
    arena_destroy(&trial.arena);
    arena_destroy(&trial.scratch);
    return 0;
}

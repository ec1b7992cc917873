// Reads IR text or bitcode, as its seeds are, checks each body as if a pass had made it, and writes both forms.
#include "ir/verify.h"
#include "mutate_words.h"
#include "target.h"
#include "llvm/print.h"
#include "llvm/read.h"
#include "llvm/write.h"

typedef struct {
    Trial *trial;
    Module module;
    Arena scratch;
} Conversion;

static void read_and_write(void *argument) {
    Conversion *conversion = argument;
    Module *module = &conversion->module;
    Trial *trial = conversion->trial;
    module_initialize(module);
    read_module(module, "input", trial->input, &(ReadOptions){.keeps_block_names = true});
    FOR_EACH_SYMBOL(symbol, module) {
        if (!symbol->source) continue;
        symbol->body = read_body(symbol, &trial->arena, &conversion->scratch);
        verify_function(symbol->body, FAILURE_INTERNAL);
    }
    print_module(module, &(Buffer){.arena = &trial->arena});
    write_bitcode(module, &(Buffer){.arena = &trial->arena});
}

static void run_trial(void *trial) {
    Conversion conversion = {trial};
    Failure failure;
    bool has_succeeded = attempt(read_and_write, &conversion, &failure);
    module_destroy(&conversion.module);
    arena_destroy(&conversion.scratch);
    if (!has_succeeded) fail_again(&failure);
}

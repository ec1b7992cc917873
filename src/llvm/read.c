// Tells the kinds of input apart by their first bytes, and hands each to its reader.
#include "llvm/read.h"

#include "base/formats.h"
#include "llvm/bitcode/reader.h"
#include "llvm/text/parser.h"

static void read_input(void *argument) {
    Input *input = argument;
    current_activity()->position = (Position){input->file_name};
    if (is_bitcode(input->contents)) {
        read_bitcode_module(input);
    } else {
        const char *format = describe_format(input->contents);
        if (format) fail_input("this is %s, not LLVM IR", format);
        read_text_module(input);
    }
    finish_input(input);
}

void read_module(Module *module, const char *file_name, String contents, const ReadOptions *options) {
    Arena scratch = arena_for(module);
    Input *input = NEW(&module->arena, Input);
    *input = (Input){
        module, file_name, contents, *options, &scratch, !module->pool, module->symbols.count, module->comdats.count};
    input->first_constant = module->pool ? module->pool->value_count : 1;
    if (!module->pool) module->pool = function_create(module, NULL, &module->arena, &module->arena);
    with_arena(&scratch, read_input, input);
    input->scratch = NULL;
}

Function *read_body(Symbol *symbol, Arena *arena, Arena *scratch) {
    const Input *input = symbol->source->input;
    Activity *activity = current_activity();
    Activity outer = *activity;
    *activity = (Activity){symbol->position, symbol->name.data, "read"};
    Importer importer = make_importer(input, function_create(input->module, symbol, arena, scratch), scratch);
    input->read_body(&importer, symbol->source);
    finish_body(&importer);
    *activity = outer;
    return importer.function;
}

// Tells the kinds of input apart by their first bytes, and hands each to its reader.
#include "llvm/read.h"

#include "llvm/bitcode/reader.h"
#include "llvm/text/parser.h"

// Names the files that are often given by mistake.
static void reject_other_formats(String contents) {
    if (string_starts_with(contents, STRING("\177ELF"))) fail_input("this is an object file, not LLVM IR");
    if (string_starts_with(contents, STRING("!<arch>\n"))) fail_input("this is an archive, not LLVM IR");
    if (string_starts_with(contents, STRING("\x1f\x8b"))) fail_input("this is a compressed file, not LLVM IR");
    if (string_starts_with(contents, STRING("\xff\xfe")) || string_starts_with(contents, STRING("\xfe\xff")) ||
        (contents.length > 3 && !contents.data[0] != !contents.data[1] && !contents.data[2] != !contents.data[3]))
        fail_input("this is UTF-16 text; save it as UTF-8");
}

static void read_input(void *argument) {
    Input *input = argument;
    current_activity()->position = (Position){input->file_name};
    if (is_bitcode(input->contents)) {
        read_bitcode_module(input);
    } else {
        reject_other_formats(input->contents);
        read_text_module(input);
    }
    finish_input(input);
}

void read_module(Module *module, const char *file_name, String contents, const ReadOptions *options) {
    Arena scratch = {0};
    Input *input = NEW(&module->arena, Input);
    *input = (Input){
        module, file_name, contents, *options, &scratch, !module->pool, module->symbols.count, module->comdats.count};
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

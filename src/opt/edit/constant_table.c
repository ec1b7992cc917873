// A table's initializer gets a pool of its own, since other threads are reading the module's.
#include "opt/edit/constant_table.h"

typedef struct {
    const Function *function;
    Value contents;
    Symbol *model;
} Definition;

static void copy_into_module(void *argument) {
    Definition *definition = argument;
    Module *module = definition->function->module;
    Function *pool = function_create(module, NULL, &module->shared_arena, &module->shared_arena);
    definition->model->initializer =
        (Initializer){pool, import_constant(pool, definition->function, definition->contents)};
}

Value define_constant_table(Function *function, String name, Type entry_type, const Value *entries, uint32_t count) {
    Symbol model = {.name = name,
                    .kind = SYMBOL_VARIABLE,
                    .linkage = LINKAGE_PRIVATE,
                    .address_significance = ADDRESS_UNNAMED,
                    .is_definition = true,
                    .is_constant = true,
                    .is_dso_local = true,
                    .is_address_taken = true,
                    .comdat = function->symbol->comdat,
                    .value_type = array_type(function->module, entry_type, count)};
    Definition definition = {function, aggregate_constant(function, model.value_type, entries, count), &model};
    with_lock(&function->module->lock, copy_into_module, &definition);
    // The input may hold a table of that name, from an earlier run of the pass.
    while (find_symbol(function->module, model.name))
        model.name = string_format(function->scratch, "%s.1", model.name.data);
    return global_constant(function, add_symbol(function->module, &model), 0);
}

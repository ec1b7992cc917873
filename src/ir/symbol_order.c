// Sorts the symbols whose indices depend on thread order.
#include "ir/symbol_order.h"

#include <stdlib.h>

static int compare_names(const void *left, const void *right) {
    return string_compare((*(Symbol *const *)left)->name, (*(Symbol *const *)right)->name);
}

SymbolVector symbols_in_fixed_order(const Module *module, Arena *arena) {
    SymbolVector symbols = {0};
    uint32_t read_count = 0;
    FOR_EACH_SYMBOL(symbol, module) {
        vector_push(arena, &symbols, symbol);
        read_count += symbol->index < module->read_symbol_count;
    }
    if (read_count < symbols.count)
        qsort(symbols.items + read_count, symbols.count - read_count, sizeof(Symbol *), compare_names);
    return symbols;
}

// Tables from the names and numbers of IR text to something that is not 0.
#pragma once

#include "base/map.h"
#include "llvm/text/lexer.h"

// Front ends make names unique with a counter. Those that differ only in a last digit share one hashed entry, so that
// neighbours in a huge function are neighbours in memory.
typedef struct {
    uint32_t by_digit[10], without_digit;
} NameFamily;

typedef struct {
    StringMap stems; // to one more than the index of the family
    VECTOR(NameFamily) families;
    IndexVector numbers;     // most rise from 0 with few gaps
    IntegerMap high_numbers; // those that were far above the rest when they were added
} NameTable;

static inline uint32_t find_number(const NameTable *table, uint64_t number) {
    uint32_t found = number < table->numbers.count ? table->numbers.items[number] : 0;
    return found ? found : integer_map_get(&table->high_numbers, number);
}

uint32_t find_name(const NameTable *table, const Token *name, Arena *scratch);

// A slot holds until the table's next one is asked for.
uint32_t *number_slot(NameTable *table, uint64_t number, Arena *arena);
uint32_t *word_slot(NameTable *table, String word, Arena *arena);

static inline uint32_t *name_slot(NameTable *table, const Token *name, Arena *arena) {
    if (!name->is_number) return word_slot(table, token_text(name, arena), arena);
    if (name->number < table->numbers.count && !table->high_numbers.count) return &table->numbers.items[name->number];
    return number_slot(table, name->number, arena);
}

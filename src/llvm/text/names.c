// Finds names by hashing, and most numbers in an array.
#include "llvm/text/names.h"

static bool ends_in_digit(String word) {
    return word.length && word.data[word.length - 1] >= '0' && word.data[word.length - 1] <= '9';
}

static String stem_of(String word) {
    return (String){word.data, word.length - ends_in_digit(word)};
}

static uint32_t *member_of(NameFamily *family, String word) {
    return ends_in_digit(word) ? &family->by_digit[word.data[word.length - 1] - '0'] : &family->without_digit;
}

uint32_t find_name(const NameTable *table, const Token *name, Arena *scratch) {
    if (name->is_number) return find_number(table, name->number);
    String word = token_text(name, scratch);
    uint32_t family = string_map_get(&table->stems, stem_of(word));
    return family ? *member_of(&table->families.items[family - 1], word) : 0;
}

uint32_t *word_slot(NameTable *table, String word, Arena *arena) {
    uint32_t *family = string_map_slot(arena, &table->stems, stem_of(word));
    if (!*family) {
        vector_push(arena, &table->families, (NameFamily){0});
        *family = table->families.count;
    }
    return member_of(&table->families.items[*family - 1], word);
}

uint32_t *number_slot(NameTable *table, uint64_t number, Arena *arena) {
    enum { LONGEST_GAP = 1024, STEP = 64 };
    if (number < table->numbers.count && table->numbers.items[number]) return &table->numbers.items[number];
    if (number > (uint64_t)table->numbers.count + LONGEST_GAP || integer_map_get(&table->high_numbers, number))
        return integer_map_slot(arena, &table->high_numbers, number);
    if (number >= table->numbers.count) vector_resize(arena, &table->numbers, number + STEP);
    return &table->numbers.items[number];
}

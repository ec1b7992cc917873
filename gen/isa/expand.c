// The table's one abbreviation: a paragraph that starts with `each` lines is repeated for every combination of their
// rows, with <name> replaced by the value in that column.
#include <ctype.h>

#include "base/system.h"
#include "table.h"

// One `each` line: a header of names, and rows of values.
typedef struct {
    Words names, values;
    uint32_t row;
} Loop;

typedef VECTOR(Loop) Loops;

Words split_words(Arena *arena, String text) {
    Words words = {0};
    for (size_t start = 0, end = 0; start < text.length; start = end + 1) {
        bool is_quoted = false;
        for (end = start; end < text.length && (is_quoted || !strchr(" ,", text.data[end])); end++)
            is_quoted ^= text.data[end] == '"';
        if (end > start) vector_push(arena, &words, (String){text.data + start, end - start});
    }
    return words;
}

uint32_t intern_word(Arena *arena, Words *words, String word) {
    for (uint32_t index = 0; index < words->count; index++)
        if (string_equals(words->items[index], word)) return index;
    vector_push(arena, words, word);
    return words->count - 1;
}

static String map_characters(Arena *arena, String text, int (*map)(int)) {
    char *copy = arena_copy(arena, text.data, text.length);
    for (size_t index = 0; index < text.length; index++) copy[index] = (char)map(copy[index]);
    return (String){copy, text.length};
}

String uppercase(Arena *arena, String text) {
    return map_characters(arena, text, toupper);
}

static String trim_start(String text) {
    while (text.length && text.data[0] == ' ') text = string_drop(text, 1);
    return text;
}

// A value ends at a space, unless it is in quotes. "_" is the empty value.
static void add_values(Arena *arena, Words *values, String text) {
    while ((text = trim_start(text)).length) {
        bool is_quoted = text.data[0] == '"';
        text = string_drop(text, is_quoted);
        String value = string_split(&text, is_quoted ? '"' : ' ');
        vector_push(arena, values, string_is(value, "_") ? STRING("") : value);
    }
}

static Loop parse_loop(Table *table, String text, Position position) {
    for (uint32_t index = 0; index < table->set_names.count; index++)
        if (string_equals(table->set_names.items[index], text)) text = table->set_texts.items[index];
    Loop loop = {0};
    add_values(table->arena, &loop.names, string_split(&text, '|'));
    if (!text.length) fail_at(position, "this is neither a set's name nor a list of rows");
    while (text.length) {
        uint32_t before = loop.values.count;
        add_values(table->arena, &loop.values, string_split(&text, '|'));
        if (loop.values.count - before != loop.names.count) fail_at(position, "a row has the wrong number of values");
    }
    return loop;
}

static const String *find_value(const Loops *loops, String name) {
    FOR_EACH(loop, loops)
        for (uint32_t column = 0; column < loop->names.count; column++)
            if (string_equals(loop->names.items[column], name))
                return &loop->values.items[loop->row * loop->names.count + column];
    return NULL;
}

// <name> also gives the value of NAME, in lowercase.
static String value_of(Arena *arena, const Loops *loops, String name, Position position) {
    const String *value = find_value(loops, name);
    if (value) return *value;
    value = find_value(loops, uppercase(arena, name));
    if (!value) fail_at(position, "no column is named '%.*s'", STRING_ARGUMENTS(name));
    return map_characters(arena, *value, tolower);
}

static void substitute(Arena *arena, const Loops *loops, Line line, Lines *out) {
    Buffer text = {.arena = arena};
    for (String rest = line.text; rest.length;) {
        buffer_append_string(&text, string_split(&rest, '<'));
        if (!rest.length) break;
        String value = value_of(arena, loops, string_split(&rest, '>'), line.position);
        if (string_is(value, "-")) return;
        buffer_append_string(&text, value);
    }
    vector_push(arena, out, (Line){buffer_string(&text), line.position});
}

static bool next_combination(Loops *loops) {
    for (uint32_t index = loops->count; index--;) {
        Loop *loop = &loops->items[index];
        if (++loop->row * loop->names.count < loop->values.count) return true;
        loop->row = 0;
    }
    return false;
}

static void expand_paragraph(Table *table, Lines paragraph, Lines *out) {
    Loops loops = {0};
    Lines body = {0};
    FOR_EACH(line, &paragraph) {
        String rest = line->text;
        String keyword = string_split(&rest, ' ');
        if (string_is(keyword, "each")) {
            vector_push(table->arena, &loops, parse_loop(table, rest, line->position));
        } else if (string_is(keyword, "set")) {
            vector_push(table->arena, &table->set_names, string_split(&rest, ' '));
            vector_push(table->arena, &table->set_texts, rest);
        } else {
            vector_push(table->arena, &body, *line);
        }
    }
    do {
        FOR_EACH(line, &body) substitute(table->arena, &loops, *line, out);
    } while (next_combination(&loops));
}

Lines expand_file(Table *table, const char *path) {
    Lines lines = {0};
    Lines paragraph = {0};
    String rest = input_file_open(table->arena, path).contents;
    for (Position position = {path, 1, 1}; rest.length; position.line++) {
        String text = trim_start(string_split(&rest, '\n'));
        if (!text.length) {
            expand_paragraph(table, paragraph, &lines);
            paragraph.count = 0;
        } else if (paragraph.count && (text.data[0] == '|' || text.data[0] == '\\')) {
            String *previous = &vector_last(&paragraph).text;
            text = string_drop(text, text.data[0] == '\\');
            *previous = string_format(table->arena, "%.*s %.*s", STRING_ARGUMENTS(*previous), STRING_ARGUMENTS(text));
        } else if (text.data[0] != '#') {
            vector_push(table->arena, &paragraph, (Line){text, position});
        }
    }
    expand_paragraph(table, paragraph, &lines);
    return lines;
}

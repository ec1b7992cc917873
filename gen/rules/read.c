// Splits rule files into statements, collects the tables, and makes one rule text for each choice of rows.
#include <ctype.h>

#include "base/system.h"
#include "rules.h"

enum { MOST_TABLES_IN_RULE = 8, MOST_SUBSTITUTIONS = 200 };

typedef VECTOR(String) Row;

typedef struct {
    String name;
    Row columns;
    VECTOR(Row) rows;
} Table;

typedef struct {
    Arena *arena;
    VECTOR(Table) tables;
    RuleTextVector statements, rules;
} Reader;

// The rows chosen so far for one rule.
typedef struct {
    const Table *tables[MOST_TABLES_IN_RULE];
    const Row *rows[MOST_TABLES_IN_RULE];
    unsigned count, substitutions;
} Choice;

typedef struct {
    const char *start, *end;
    const Table *table;
    String column;
} Mention;

static String trim(String text) {
    while (text.length && isspace((unsigned char)text.data[0])) text = string_drop(text, 1);
    while (text.length && isspace((unsigned char)text.data[text.length - 1])) text.length--;
    return text;
}

static String take_word(String *text) {
    String word = {text->data, 0};
    while (word.length < text->length &&
           (isalnum((unsigned char)word.data[word.length]) || word.data[word.length] == '_'))
        word.length++;
    *text = string_drop(*text, word.length);
    return word;
}

static Row split_cells(Arena *arena, String line) {
    Row row = {0};
    bool ends_empty = string_ends_with(trim(line), STRING(";"));
    while (trim(line).length) vector_push(arena, &row, trim(string_split(&line, ';')));
    if (ends_empty) vector_push(arena, &row, STRING(""));
    return row;
}

static const Table *find_table(const Reader *reader, String name) {
    FOR_EACH(table, &reader->tables)
        if (string_equals(table->name, name)) return table;
    return NULL;
}

static void add_table(Reader *reader, Position position, String text) {
    Arena *arena = reader->arena;
    text = trim(text);
    Table table = {take_word(&text)};
    text = trim(text);
    if (find_table(reader, table.name)) fail_at(position, "table %.*s is defined twice", STRING_ARGUMENTS(table.name));
    bool is_list = string_starts_with(text, STRING("="));
    if (!is_list && !string_starts_with(text, STRING(":")))
        fail_at(position, "expected ':' or '=' after a table's name");
    text = string_drop(text, 1);
    table.columns = split_cells(arena, is_list ? table.name : string_split(&text, '\n'));
    while (text.length) {
        Row row = split_cells(arena, string_split(&text, is_list ? ' ' : '\n'));
        if (!row.count) continue;
        if (row.count != table.columns.count)
            fail_at(position, "row %u has %u cells, not %u", table.rows.count + 1, row.count, table.columns.count);
        vector_push(arena, &table.rows, row);
    }
    vector_push(arena, &reader->tables, table);
}

static void add_statement(Reader *reader, Position position, String text) {
    if (!text.length) return;
    text = string_copy(reader->arena, text);
    if (string_starts_with(text, STRING("table ")))
        add_table(reader, position, string_drop(text, strlen("table ")));
    else
        vector_push(reader->arena, &reader->statements, (RuleText){position, text.data, ""});
}

static void read_file(Reader *reader, const char *path) {
    InputFile file = input_file_open(reader->arena, path);
    String rest = file.contents;
    if (string_starts_with(rest, STRING("\xef\xbb\xbf"))) rest = string_drop(rest, 3);
    Buffer statement = {.arena = reader->arena};
    Position position = {path, 1, 1};
    for (uint32_t number = 1; rest.length; number++) {
        String line = string_split(&rest, '\n');
        const char *comment = memmem(line.data, line.length, "//", 2);
        if (comment) line.length = (size_t)(comment - line.data);
        if (!trim(line).length) continue;
        if (!isspace((unsigned char)line.data[0])) {
            add_statement(reader, position, buffer_string(&statement));
            statement.count = 0;
            position.line = number;
        }
        buffer_append_string(&statement, line);
        buffer_append_byte(&statement, '\n');
    }
    add_statement(reader, position, buffer_string(&statement));
    input_file_close(&file);
}

// The first <table> or <table.column> in `text`; its table is null if there is none.
static Mention find_mention(const Reader *reader, const char *text) {
    for (const char *start = strchr(text, '<'); start; start = strchr(start + 1, '<')) {
        String rest = string_from(start + 1);
        const Table *table = find_table(reader, take_word(&rest));
        if (!table) continue;
        String column = table->columns.items[0];
        if (rest.data[0] == '.') {
            rest = string_drop(rest, 1);
            column = take_word(&rest);
        }
        if (rest.data[0] == '>') return (Mention){start, rest.data + 1, table, column};
    }
    return (Mention){0};
}

static const char *substitute(Reader *reader, RuleText rule, Mention mention, const Row *row) {
    for (uint32_t index = 0; index < row->count; index++)
        if (string_equals(mention.table->columns.items[index], mention.column))
            return string_format(reader->arena, "%.*s%.*s%s", (int)(mention.start - rule.text), rule.text,
                                 STRING_ARGUMENTS(row->items[index]), mention.end)
                .data;
    fail_at(rule.position, "table %.*s has no column %.*s", STRING_ARGUMENTS(mention.table->name),
            STRING_ARGUMENTS(mention.column));
}

static const char *extend_suffix(Arena *arena, const char *suffix, const Table *table, const Row *row) {
    String rest = row->items[0];
    String word = take_word(&rest);
    if (word.length && !rest.length) return string_format(arena, "%s.%.*s", suffix, STRING_ARGUMENTS(word)).data;
    return string_format(arena, "%s.%d", suffix, (int)(row - table->rows.items) + 1).data;
}

static void instantiate(Reader *reader, RuleText rule, Choice choice) {
    Mention mention = find_mention(reader, rule.text);
    if (!mention.table) {
        vector_push(reader->arena, &reader->rules, rule);
        return;
    }
    if (++choice.substitutions > MOST_SUBSTITUTIONS) fail_at(rule.position, "a table mentions itself without end");
    for (unsigned index = 0; index < choice.count; index++) {
        if (choice.tables[index] != mention.table) continue;
        rule.text = substitute(reader, rule, mention, choice.rows[index]);
        instantiate(reader, rule, choice);
        return;
    }
    if (choice.count == MOST_TABLES_IN_RULE) fail_at(rule.position, "a rule uses over %d tables", MOST_TABLES_IN_RULE);
    choice.tables[choice.count++] = mention.table;
    FOR_EACH(row, &mention.table->rows) {
        choice.rows[choice.count - 1] = row;
        const char *suffix = extend_suffix(reader->arena, rule.suffix, mention.table, row);
        instantiate(reader, (RuleText){rule.position, rule.text, suffix}, choice);
    }
}

RuleTextVector read_rule_files(Arena *arena, char *const *paths, unsigned count) {
    Reader reader = {arena};
    for (unsigned index = 0; index < count; index++) read_file(&reader, paths[index]);
    FOR_EACH(statement, &reader.statements) instantiate(&reader, *statement, (Choice){0});
    return reader.rules;
}

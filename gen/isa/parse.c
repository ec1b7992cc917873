// Reads expanded lines into opcodes, rows and aliases, and checks that each row places every operand.
#include <ctype.h>

#include "base/bits.h"
#include "table.h"

enum { MAX_ROWS = 16 };

// A null codec is the usual one for core registers, which depends on the instruction set.
static const OperandType operand_types[] = {
    {"core", NULL, "CORE", OPERAND_REGISTER},
    {"base", NULL, "CORE", OPERAND_REGISTER},
    {"index", NULL, "CORE", OPERAND_REGISTER},
    {"single", "single", "SINGLE", OPERAND_REGISTER},
    {"double", "double", "DOUBLE", OPERAND_REGISTER},
    {"quad", "quad", "QUAD", OPERAND_REGISTER},
    {"scalar16", "double", "DOUBLE_LOW8", OPERAND_REGISTER},
    {"scalar32", "double", "DOUBLE_LOW16", OPERAND_REGISTER},
    {"list", "nonzero", "CORE", OPERAND_REGISTER_LIST},
    {"single_list", "single_list", "SINGLE", OPERAND_REGISTER_LIST},
    {"double_list", "double_list", "DOUBLE", OPERAND_REGISTER_LIST},
    {"all_lanes_list", "double_list", "DOUBLE", OPERAND_REGISTER_LIST},
    {"lane_list", "double_list", "DOUBLE", OPERAND_REGISTER_LIST},
    {"immediate", "unsigned", NULL, OPERAND_IMMEDIATE},
    {"offset", "unsigned", NULL, OPERAND_IMMEDIATE},
    {"number", "unsigned", NULL, OPERAND_IMMEDIATE},
    {"float", "float", NULL, OPERAND_IMMEDIATE},
    {"byte_mask", "unsigned", NULL, OPERAND_IMMEDIATE},
    {"shift", "shift", NULL, OPERAND_IMMEDIATE},
    {"shift_kind", "shift_kind", NULL, OPERAND_IMMEDIATE},
    {"target", "unsigned", NULL, OPERAND_IMMEDIATE},
    {"literal", "unsigned", NULL, OPERAND_IMMEDIATE},
    {"condition", "condition", NULL, OPERAND_IMMEDIATE},
    {"it_mask", "nonzero", NULL, OPERAND_IMMEDIATE},
    {"barrier", "unsigned", NULL, OPERAND_IMMEDIATE},
    {"interrupts", "unsigned", NULL, OPERAND_IMMEDIATE},
    {"endianness", "unsigned", NULL, OPERAND_IMMEDIATE},
    {"coprocessor", "coprocessor", NULL, OPERAND_IMMEDIATE},
    {"coprocessor_register", "unsigned", NULL, OPERAND_IMMEDIATE},
    {"special_read", "special_read", NULL, OPERAND_IMMEDIATE},
    {"special_write", "special_write", NULL, OPERAND_IMMEDIATE},
    {"status_read", "unsigned", NULL, OPERAND_IMMEDIATE},
    {"status_write", "status_fields", NULL, OPERAND_IMMEDIATE},
    {"banked", "banked", NULL, OPERAND_IMMEDIATE},
    {"float_system", "float_system", NULL, OPERAND_IMMEDIATE},
};

static const struct {
    const char *name;
    uint32_t bit;
} properties[] = {
    {"loads", PROPERTY_LOADS},
    {"stores", PROPERTY_STORES},
    {"branch", PROPERTY_BRANCH},
    {"indirect", PROPERTY_INDIRECT},
    {"call", PROPERTY_CALL},
    {"return", PROPERTY_RETURN},
    {"terminator", PROPERTY_TERMINATOR},
    {"side_effects", PROPERTY_SIDE_EFFECTS},
    {"commutative", PROPERTY_COMMUTATIVE},
    {"writeback", PROPERTY_WRITEBACK},
    {"unpredicable", PROPERTY_UNPREDICABLE},
    {"immediate_carry", PROPERTY_IMMEDIATE_CARRY},
};

static _Noreturn void fail_word(const char *problem, String word) {
    fail_input("%s '%.*s'", problem, STRING_ARGUMENTS(word));
}

static uint8_t find_operand(const Opcode *opcode, char letter) {
    for (uint32_t index = 0; index < opcode->operand_count; index++)
        if (opcode->operands[index].letter == letter) return (uint8_t)index;
    return NOT_TIED;
}

static uint8_t require_operand(const Opcode *opcode, char letter) {
    uint8_t index = find_operand(opcode, letter);
    if (index == NOT_TIED) fail_input("no operand is named '%c'", letter);
    return index;
}

static uint64_t feature_bit(Table *table, String name) {
    return UINT64_C(1) << intern_word(table->arena, &table->features, name);
}

static uint32_t parse_flags(String letters) {
    static const char names[] = "VCZNFG";
    uint32_t flags = 0;
    for (size_t index = 0; index < letters.length; index++) {
        const char *found = strchr(names, letters.data[index]);
        if (!found) fail_word("unknown flags", letters);
        flags |= 1u << (found - names);
    }
    return flags;
}

static uint32_t parse_core_register(String name) {
    static const char *const names[] = {"r0", "r1", "r2",  "r3",  "r4",  "r5", "r6", "r7",
                                        "r8", "r9", "r10", "r11", "r12", "sp", "lr", "pc"};
    for (uint32_t number = 0; number < COUNT_OF(names); number++)
        if (string_is(name, names[number])) return number;
    fail_word("unknown register", name);
}

// Drops the quotes, and numbers the operands.
static String parse_syntax(Arena *arena, const Opcode *opcode, String quoted) {
    size_t length = quoted.length - 2;
    char *text = arena_copy(arena, quoted.data + 1, length);
    for (size_t index = 0; index + 1 < length; index++)
        if (text[index] == '$') text[index + 1] = (char)('0' + require_operand(opcode, text[index + 1]));
    return (String){text, length};
}

static const OperandType *find_type(String name) {
    for (size_t index = 0; index < COUNT_OF(operand_types); index++)
        if (string_is(name, operand_types[index].name)) return &operand_types[index];
    fail_word("unknown operand type", name);
}

// [=[&]]letter[:type][~tied]
static void parse_operands(Arena *arena, Opcode *opcode, String text) {
    Words words = split_words(arena, text);
    if (words.count > MAX_FIXED_OPERANDS) fail_input("too many operands");
    FOR_EACH(word, &words) {
        OperandDeclaration *operand = &opcode->operands[opcode->operand_count++];
        String type = string_split(word, '~');
        operand->is_definition = string_starts_with(type, STRING("="));
        operand->is_early_clobber = string_starts_with(type, STRING("=&"));
        operand->letter = string_split(&type, ':').data[operand->is_definition + operand->is_early_clobber];
        if (!type.length)
            type = string_from(operand->letter == 'i' ? "immediate" : operand->letter == 'h' ? "shift" : "core");
        operand->type = find_type(type);
        operand->tied = NOT_TIED;
    }
    for (uint32_t index = 0; index < words.count; index++) {
        if (!words.items[index].length) continue;
        uint8_t other = require_operand(opcode, words.items[index].data[0]);
        opcode->operands[index].tied = other;
        opcode->operands[other].tied = (uint8_t)index;
    }
}

static uint32_t property_bit(String name) {
    for (size_t index = 0; index < COUNT_OF(properties); index++)
        if (string_is(name, properties[index].name)) return properties[index].bit;
    fail_word("unknown property", name);
}

static void parse_attribute(Table *table, Opcode *opcode, String word) {
    String value = word;
    String key = string_split(&value, '=');
    if (word.data[0] == '"')
        opcode->syntax = parse_syntax(table->arena, opcode, word);
    else if (word.data[0] == '+')
        opcode->features |= feature_bit(table, string_drop(word, 1));
    else if (string_is(key, "reads"))
        opcode->flags_read = parse_flags(value);
    else if (string_is(key, "writes"))
        opcode->flags_written = parse_flags(value);
    else if (string_is(key, "may_set"))
        opcode->flags_settable = parse_flags(value);
    else if (string_is(key, "uses"))
        opcode->implicit_reads |= 1u << parse_core_register(value);
    else if (string_is(key, "defines"))
        opcode->implicit_writes |= 1u << parse_core_register(value);
    else if (string_is(key, "schedule"))
        opcode->schedule = value;
    else if (string_is(key, "negative"))
        opcode->negative = value;
    else if (string_is(key, "inverse"))
        opcode->inverse = value;
    else if (word.length == 4 && word.data[1] == '!')
        vector_push(table->arena, &opcode->distinct,
                    (OperandPair){require_operand(opcode, word.data[0]), require_operand(opcode, word.data[3])});
    else {
        opcode->properties |= property_bit(key);
        if (value.length) opcode->access_size = value;
    }
}

static void parse_opcode(Table *table, String text) {
    Opcode opcode = {.name = string_split(&text, '('), .access_size = STRING("0")};
    if (table->opcodes.count)
        opcode.first_row = vector_last(&table->opcodes).first_row + vector_last(&table->opcodes).rows.count;
    parse_operands(table->arena, &opcode, string_split(&text, ')'));
    Words words = split_words(table->arena, text);
    FOR_EACH(word, &words) parse_attribute(table, &opcode, *word);
    vector_push(table->arena, &table->opcodes, opcode);
}

// letter=letter, letter=register or letter=number
static void parse_equation(Arena *arena, const Opcode *opcode, Field *fields, String word) {
    Field *field = &fields[require_operand(opcode, word.data[0])];
    String value = string_drop(word, 2);
    if (isdigit(value.data[0]))
        field->constant = value;
    else if (value.length == 1)
        field->same_as = require_operand(opcode, value.data[0]);
    else
        field->constant = string_format(arena, "ARM_R0 + %u", parse_core_register(value));
}

static uint32_t letter_mask(String pattern, int letter) {
    uint32_t mask = 0;
    for (size_t index = 0; index < pattern.length; index++) mask = mask << 1 | (pattern.data[index] == letter);
    return mask;
}

static void parse_copy(Field *field, String pattern, char letter) {
    field->copy_high = letter_mask(pattern, toupper(letter));
    field->copy_low = letter_mask(pattern, letter);
}

// What the words after a pattern say about the whole row.
typedef struct {
    bool allows_any_register, is_in_thumb1;
} RowOptions;

static void parse_row_option(Table *table, const Opcode *opcode, Row *row, String pattern, String word,
                             RowOptions *options) {
    bool names_operand = word.length > 2 && strchr(":=", word.data[1]);
    if (word.data[0] == '"')
        row->syntax = parse_syntax(table->arena, opcode, word);
    else if (word.data[0] == '+')
        row->features |= feature_bit(table, string_drop(word, 1));
    else if (string_is(word, "any"))
        options->allows_any_register = true;
    else if (string_is(word, "thumb1"))
        options->is_in_thumb1 = true;
    else if (string_is(word, "no_suffix"))
        row->has_no_suffix = true;
    else if (string_is(word, "sets"))
        row->flag_form = FORM_SETS;
    else if (string_is(word, "sets_outside_it"))
        row->flag_form = FORM_SETS_OUTSIDE_IT;
    else if (string_is(word, "outside_it"))
        row->is_outside_it = true;
    else if (string_starts_with(word, STRING("fixup=")))
        row->fixup = string_drop(word, strlen("fixup="));
    else if (!names_operand)
        fail_word("unknown option", word);
    else if (word.data[1] == ':')
        row->fields[require_operand(opcode, word.data[0])].codec = string_drop(word, 2);
    else if (find_operand(opcode, word.data[0]) != NOT_TIED)
        parse_equation(table->arena, opcode, row->fields, word);
    else
        parse_copy(&row->fields[require_operand(opcode, word.data[2])], pattern, word.data[0]);
}

// Thumb-2 makes sp and pc unpredictable in most places, and A32 only pc.
static String choose_codec(const OperandType *type, String named, InstructionSet set, RowOptions options) {
    if (!named.length && type->codec) return string_from(type->codec);
    if (!named.length && (set == SET_T16 || options.allows_any_register)) return STRING("any");
    if (!named.length && strcmp(type->name, "base") == 0) return set == SET_A32 ? STRING("any") : STRING("no_pc");
    if (!named.length || string_is(named, "core")) return set == SET_A32 ? STRING("no_pc") : STRING("no_sp_or_pc");
    return named;
}

static uint32_t place_fields(Table *table, const Opcode *opcode, Row *row, String pattern, RowOptions options) {
    uint32_t placed = 0;
    for (uint32_t index = 0; index < opcode->operand_count; index++) {
        const OperandDeclaration *operand = &opcode->operands[index];
        Field *field = &row->fields[index];
        field->high = letter_mask(pattern, toupper(operand->letter));
        field->low = letter_mask(pattern, operand->letter);
        placed |= field->high | field->low | field->copy_high | field->copy_low;
        if (field->high || field->low || field->codec.length) {
            field->codec = choose_codec(operand->type, field->codec, row->set, options);
            intern_word(table->arena, &table->codecs, field->codec);
        } else if (field->same_as == NOT_TIED && !field->constant.length) {
            field->same_as = operand->tied;
            if (operand->tied == NOT_TIED) fail_input("the row has no place for '%c'", operand->letter);
        }
    }
    return placed;
}

static void add_row(Table *table, Opcode *opcode, InstructionSet set, String pattern, Words words,
                    const char *feature) {
    Row row = {.set = set, .features = opcode->features, .syntax = opcode->syntax};
    row.bits = letter_mask(pattern, '1');
    row.mask = row.bits | letter_mask(pattern, '0');
    row.condition_field = letter_mask(pattern, 'c');
    row.is_outside_it = opcode->properties & PROPERTY_UNPREDICABLE;
    if (letter_mask(pattern, 's')) row.flag_form = FORM_HAS_BIT;
    for (uint32_t index = 0; index < MAX_FIXED_OPERANDS; index++) row.fields[index].same_as = NOT_TIED;
    RowOptions options = {0};
    FOR_EACH(word, &words) parse_row_option(table, opcode, &row, pattern, *word, &options);
    uint32_t placed = place_fields(table, opcode, &row, pattern, options);
    if ((placed | row.mask | row.condition_field | letter_mask(pattern, 's')) != low_mask((unsigned)pattern.length))
        fail_input("the pattern has a letter that names no operand");
    if (feature) row.features |= feature_bit(table, string_from(feature));
    if (set == SET_T32 && !options.is_in_thumb1 && !(row.features & feature_bit(table, STRING("V8M_BASELINE"))))
        row.features |= feature_bit(table, STRING("V6T2"));
    if (opcode->rows.count == MAX_ROWS) fail_input("too many rows");
    vector_push(table->arena, &opcode->rows, row);
    if (set == SET_A32) return;
    for (uint32_t index = opcode->rows.count - 1; index > opcode->thumb_row_count; index--)
        SWAP(opcode->rows.items[index], opcode->rows.items[index - 1]);
    opcode->thumb_row_count++;
}

// Takes the words that make up `length` bits from the front of `words`.
static String take_pattern(Arena *arena, Words *words, size_t length) {
    Buffer pattern = {.arena = arena};
    for (; pattern.count < length && words->count; words->items++, words->count--)
        buffer_append_string(&pattern, words->items[0]);
    if (pattern.count != length) fail_input("the pattern is not %zu bits long", length);
    return buffer_string(&pattern);
}

// The T32 pattern of a VFP or NEON instruction differs from the A32 one in its first byte alone.
static String thumb_pattern(Arena *arena, String a32) {
    char *pattern = arena_copy(arena, a32.data, a32.length);
    if (string_starts_with(a32, STRING("cccc")))
        memcpy(pattern, "1110", 4);
    else if (string_starts_with(a32, STRING("11110100")))
        memcpy(pattern, "11111001", 8);
    else if (string_starts_with(a32, STRING("1111001"))) {
        memcpy(pattern, "11111111", 8);
        pattern[3] = a32.data[7];
    }
    return (String){pattern, a32.length};
}

static void parse_alias(Table *table, Opcode *opcode, Words words) {
    Alias alias = {0};
    for (uint32_t index = 0; index < MAX_FIXED_OPERANDS; index++) alias.fields[index].same_as = NOT_TIED;
    FOR_EACH(word, &words) {
        if (word->data[0] == '"')
            alias.syntax = parse_syntax(table->arena, opcode, *word);
        else if (string_is(*word, "wide"))
            alias.is_wide = true;
        else
            parse_equation(table->arena, opcode, alias.fields, *word);
    }
    vector_push(table->arena, &opcode->aliases, alias);
}

static void parse_row(Table *table, Opcode *opcode, String kind, Words words) {
    String pattern = take_pattern(table->arena, &words, string_is(kind, "t16") ? 16 : 32);
    if (string_is(kind, "t16"))
        add_row(table, opcode, SET_T16, pattern, words, NULL);
    else if (string_is(kind, "t32"))
        add_row(table, opcode, SET_T32, pattern, words, NULL);
    else if (string_is(kind, "a32"))
        add_row(table, opcode, SET_A32, pattern, words, NULL);
    else if (string_is(kind, "vfp") || string_is(kind, "neon")) {
        const char *feature = string_is(kind, "vfp") ? "VFP2" : "NEON";
        add_row(table, opcode, SET_T32, thumb_pattern(table->arena, pattern), words, feature);
        add_row(table, opcode, SET_A32, pattern, words, feature);
    } else {
        fail_word("unknown kind of row", kind);
    }
}

void parse_lines(Table *table, Lines lines) {
    FOR_EACH(line, &lines) {
        current_activity()->position = line->position;
        String rest = line->text;
        if (isupper(rest.data[0])) {
            parse_opcode(table, rest);
            continue;
        }
        if (!table->opcodes.count) fail_input("a row must follow an opcode");
        String kind = string_split(&rest, ' ');
        Words words = split_words(table->arena, rest);
        if (string_is(kind, "alias"))
            parse_alias(table, &vector_last(&table->opcodes), words);
        else
            parse_row(table, &vector_last(&table->opcodes), kind, words);
    }
}

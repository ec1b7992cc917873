// The instruction table, as the generator holds it. docs/instruction-table.md explains the notation.
#pragma once

#include "base/failure.h"
#include "base/map.h"
#include "mc/opcode_info.h"

typedef struct {
    String text;
    Position position;
} Line;

typedef VECTOR(Line) Lines;
typedef VECTOR(String) Words;

typedef enum { SET_T16, SET_T32, SET_A32 } InstructionSet;

// A way to write an operand, with the codec that it has unless a row names another.
typedef struct {
    const char *name, *codec;
    const char *register_class; // null for a number
    OperandKind kind;
} OperandType;

typedef struct {
    char letter;
    const OperandType *type;
    bool is_definition, is_early_clobber;
    uint8_t tied;
} OperandDeclaration;

// Where a row keeps an operand. The bits of `high` come before those of `low`, each in the order of the pattern.
typedef struct {
    String codec;
    uint32_t high, low;
    uint32_t copy_high, copy_low; // the bits that repeat the field
    uint8_t same_as;              // NOT_TIED, or the operand that it must equal
    String constant;              // empty, or the value that it must have, in C
} Field;

typedef enum { FORM_PRESERVES, FORM_SETS, FORM_SETS_OUTSIDE_IT, FORM_HAS_BIT } FlagForm;

typedef struct {
    InstructionSet set;
    uint32_t bits, mask;
    uint32_t condition_field;
    uint64_t features; // positions in Table.features
    FlagForm flag_form;
    bool is_outside_it;
    bool has_no_suffix; // other assemblers refuse ".w" on it
    String fixup;
    String syntax; // with operands as $0, $1, ...
    Field fields[MAX_FIXED_OPERANDS];
} Row;

// Another spelling, which the assembler accepts and nothing prints.
typedef struct {
    String syntax;
    bool is_wide;
    Field fields[MAX_FIXED_OPERANDS]; // only `same_as` and `constant`
} Alias;

typedef struct {
    uint8_t first, second;
} OperandPair;

typedef struct {
    String name, syntax;
    OperandDeclaration operands[MAX_FIXED_OPERANDS];
    uint32_t operand_count;
    uint64_t features;
    uint32_t properties, implicit_reads, implicit_writes;
    uint32_t flags_read, flags_written, flags_settable;
    String access_size, schedule;
    String negative, inverse; // the opcodes that do the same with the immediate negated, or inverted
    VECTOR(OperandPair) distinct;
    VECTOR(Row) rows; // Thumb's first
    VECTOR(Alias) aliases;
    uint32_t first_row, thumb_row_count;
} Opcode;

typedef struct {
    Arena *arena;
    VECTOR(Opcode) opcodes;
    Words features, codecs;
    Words set_names, set_texts;
} Table;

// Splits at spaces and commas. A word in double quotes may hold both, and keeps its quotes.
Words split_words(Arena *arena, String text);

// The position of `word`, which is added if it is new.
uint32_t intern_word(Arena *arena, Words *words, String word);

String uppercase(Arena *arena, String text);

// Joins continued lines, drops comments, and repeats each paragraph for the values of its `each` lines.
Lines expand_file(Table *table, const char *path);

void parse_lines(Table *table, Lines lines);

void emit_opcode_header(const Table *table, Buffer *out);
void emit_tables(const Table *table, Buffer *out);
void emit_encoder(const Table *table, Buffer *out);

// C strings, pooled so that the tables hold offsets and need no relocation at start-up.
typedef struct {
    Buffer text;
    StringMap offsets;
    uint32_t size;
} StringPool;

uint32_t pool_string(StringPool *pool, String string);

void emit_decoder_index(const Table *table, Buffer *out);
void emit_assembler_index(const Table *table, StringPool *pool, Buffer *out);

// What the bitcode writer's files share.
//
// Tables must precede the code that uses them, so the writer goes over the module twice. The first time it writes
// nothing, and only numbers each type, attribute list, constant and node as it is asked for. All constants belong to
// the module, none to a function.
#pragma once

#include "ir/annotations.h"
#include "ir/constant.h"
#include "ir/metadata.h"
#include "llvm/export.h"
#include "llvm/write/bits.h"

// Records that are numbered from 0 by their contents. The code of each is stored after its fields.
typedef struct {
    StringMap numbers;
    VECTOR(Fields) records;
} RecordTable;

static inline unsigned stored_code(const Fields *record) {
    return (unsigned)record->items[record->count];
}

typedef VECTOR(Metadata) MetadataVector;

typedef struct {
    Module *module;
    Arena *arena;   // for as long as the writer
    Arena *scratch; // for one function or global
    BitWriter bits;
    Fields stack; // the fields of the records in the making, the innermost last

    RecordTable types, groups, attribute_lists, constants, kinds, sections;
    IntegerMap type_numbers;   // plus 1, as in all the maps here
    SymbolVector globals;      // with the intrinsics that opcodes stand for
    IntegerMap symbol_numbers; // by index
    StringMap intrinsic_numbers;
    IntegerMap block_numbers; // by symbol and address label
    Function *pool;           // for the constants that only bitcode needs

    // LLVM needs strings and constants before the nodes that use them, so these leaves are numbered first.
    MetadataVector leaves, nodes;
    IntegerMap metadata_places; // in one of those two
    IntegerMap location_nodes;  // from an interned location
} Writer;

// A record is made by noting where it starts, adding fields, and finishing it. Another may be made meanwhile.
static inline uint32_t begin_record(const Writer *writer) {
    return writer->stack.count;
}

static inline void add_field(Writer *writer, uint64_t field) {
    vector_push(writer->arena, &writer->stack, field);
}

// tables.c

void add_characters(Writer *writer, String string);
void finish_record(Writer *writer, unsigned code, uint32_t start);
uint32_t finish_table_record(Writer *writer, RecordTable *table, unsigned code, uint32_t start);
uint32_t string_number(Writer *writer, RecordTable *table, unsigned code, String string);

uint32_t type_number(Writer *writer, Type type);
uint32_t function_type_number(Writer *writer, const Signature *signature);

// 0 if there are none.
uint32_t attribute_list_number(Writer *writer, const Signature *signature);

void write_table(Writer *writer, const RecordTable *table);

// A block of the table's records, each after its number, which counts from `first`.
void write_numbered_table(Writer *writer, BlockKind kind, const RecordTable *table, uint32_t first);
void write_types(Writer *writer);
void write_attributes(Writer *writer);

// constants.c

// `function` is a body or a pool.
uint32_t constant_number(Writer *writer, const Function *function, Value constant);
uint32_t integer_number(Writer *writer, Type type, uint64_t bits);
uint32_t assembly_number(Writer *writer, const InlineAssembly *assembly, const Signature *signature);
uint32_t shuffle_mask_number(Writer *writer, const Function *function, Value shuffle);

static inline uint32_t symbol_number(const Writer *writer, const Symbol *symbol) {
    uint32_t number = integer_map_get(&writer->symbol_numbers, symbol->index);
    ASSERT(number);
    return number - 1;
}

// The position of an opcode or predicate in one of the tables of llvm/bitcode/codes.h.
uint64_t code_for(const uint8_t *table, unsigned wanted);
uint64_t encoded_flags(const Instruction *instruction);

void write_constants(Writer *writer);

// metadata.c

// Final only the second time.
uint32_t metadata_number(Writer *writer, Metadata name);
Metadata location_node(Writer *writer, Interned interned);
Metadata hint_node(Writer *writer, const Hint *hint);
uint32_t kind_number(Writer *writer, String name);

// A kind and a node for each.
void add_symbol_attachments(Writer *writer, const Symbol *symbol);
void write_metadata(Writer *writer);

// body.c

// The signature of the call that stands for an instruction.
Signature *intrinsic_call_signature(const Function *function, const IntrinsicCall *call, Arena *arena);
void write_body(Writer *writer, const Function *function);

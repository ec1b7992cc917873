// What the printer's files share. Values, blocks, unnamed symbols, attribute groups and metadata nodes are numbered in
// the order in which they are met, so the text depends on no index.
#pragma once

#include "ir/annotations.h"
#include "ir/constant.h"
#include "llvm/attributes.h"
#include "llvm/export.h"
#include "llvm/spell.h"
#include "llvm/words.h"

typedef struct {
    Module *module;
    Buffer *output;
    Arena *arena; // for as long as the printer
    bool is_dump;

    IntegerMap symbol_numbers;
    StringMap group_numbers;
    VECTOR(const FunctionAttributes *) groups;
    IntegerMap node_numbers;
    VECTOR(uint64_t) nodes; // a node's index, or LOCATION_KEY and an interned location
    StringMap declared;     // the declarations below
    Buffer declarations;    // of the intrinsics that opcodes stand for, and of opaque types
    IntegerMap labels;      // the blocks whose address is taken, by symbol and address label; label 0 marks a symbol

    // The function in hand.
    Arena *scratch;
    const Function *function;
    Metadata subprogram;
    uint32_t *value_numbers;
    String *block_names;
    IntegerMap edge_counts; // how often LLVM's text names the target of a switch, by both blocks
} Printer;

#define LOCATION_KEY (UINT64_C(1) << 32)

static inline void put(const Printer *printer, const char *text) {
    buffer_append_text(printer->output, text);
}

static inline void put_number(const Printer *printer, const char *prefix, uint64_t number) {
    put(printer, prefix);
    buffer_append_unsigned(printer->output, number);
}

// Puts the word for `number`, if it has one, and then a space.
static inline void put_word(const Printer *printer, Vocabulary vocabulary, uint64_t number) {
    const char *word = word_for(vocabulary, number);
    if (!word) return;
    put(printer, word);
    put(printer, " ");
}

// values.c

void put_type(Printer *printer, Type type);
void put_symbol(Printer *printer, const Symbol *symbol);

// `function` is the one in hand, or a pool.
void put_value(Printer *printer, const Function *function, Value value);
void put_typed_value(Printer *printer, const Function *function, Value value);
void put_shuffle_mask(Printer *printer, const Function *function, Value shuffle);

// Each flag follows a space.
void put_flags(const Printer *printer, const Instruction *instruction);

// Adds a line to the module's declarations unless it is there.
void declare_once(Printer *printer, String line);

// instructions.c

void put_instruction(Printer *printer, Value value);

// function.c

// Each attribute follows a space.
void put_parameter_attributes(Printer *printer, const Parameter *parameter);
void put_function_attributes(Printer *printer, const FunctionAttributes *attributes);
void put_attribute_group(Printer *printer, const FunctionAttributes *attributes);

// The convention, the result's attributes and its type.
void put_signature_start(Printer *printer, const Signature *signature, Type callee);
void put_parameter_types(Printer *printer, const Signature *signature);

void put_block(const Printer *printer, Block block);

// A declaration if `body` is null.
void put_function(Printer *printer, const Symbol *symbol, const Function *body);

// module.c

// From the linkage to the storage class, each followed by a space.
void put_linkage(const Printer *printer, const Symbol *symbol);

// The section, group and alignment, each after `separator`.
void put_placement(const Printer *printer, const Symbol *symbol, const char *separator);

// metadata.c

void put_metadata(Printer *printer, Metadata name);
void put_symbol_attachments(Printer *printer, const Symbol *symbol, const char *separator);
void put_instruction_attachments(Printer *printer, Value value);
void put_debug_record(Printer *printer, const DebugRecord *record);

// The named lists, and then every node that has been mentioned.
void put_metadata_definitions(Printer *printer);

// The part of writing a module that is the same for every ELF target: names, linkage, sections and data.
// A target calls plan_emission, writes the functions, and calls emit_data and then finish_emission.
#pragma once

#include "codegen/emit/neighbours.h"
#include "codegen/emit/stream.h"
#include "codegen/machine.h"
#include "target/options.h"

typedef struct {
    McSymbol *symbol;   // null until it is defined or referred to
    McSection *section; // of a function or variable that is defined here and is not common
    uint32_t ordinal;   // its place in the emitter's order
    bool is_retained;   // the linker must keep it
} EmittedSymbol;

typedef struct {
    McSymbol *label;
    const Symbol *function;
    bool is_defined;
} BlockLabel;

// The target fills in the fields up to `order`.
typedef struct {
    Stream stream;
    Module *module;
    Arena *arena;
    const TargetOptions *options;
    bool is_position_independent;
    uint8_t constructor_specifier;
    uint32_t (*code_flags)(const MachineFunction *function); // of its section, besides the usual

    SymbolVector order;     // of all that remain; it does not depend on threads
    EmittedSymbol *symbols; // by index
    Neighbours neighbours;
    VECTOR(BlockLabel) block_labels;
    IntegerMap block_label_indices;
    uint32_t unique_sections;
    IntegerMap input_shares;   // by the address of an input's name: the unique_id of its named sections
    struct DebugWriter *debug; // null without debug information
} Emitter;

// Orders the module's symbols, and gives each definition its section.
void plan_emission(Emitter *emitter);

// Whether this object holds the definition of a function, variable, alias or ifunc.
bool is_emitted(const Symbol *symbol);

// The definitions of a kind that lie in sections, with each section's together.
SymbolVector definitions_by_section(const Emitter *emitter, SymbolKind kind);

static inline McSection *section_of(const Emitter *emitter, const Symbol *symbol) {
    return emitter->symbols[symbol->index].section;
}

// Finds or adds a section, in the group of `comdat` if that is not null.
McSection *section_in_comdat(Emitter *emitter, SectionDescription description, const Comdat *comdat);

McSymbol *object_symbol(Emitter *emitter, const Symbol *symbol);

// The address of a symbol, or with an `address_label` that of one of its blocks, as an indirect branch needs it.
StreamValue address_value(Emitter *emitter, const Symbol *symbol, uint32_t address_label);

// Puts the label of a block whose address is taken at the current place.
void define_block_label(Emitter *emitter, const Symbol *function, uint32_t address_label);

// Writes the binding, visibility and type of a symbol, and returns it.
McSymbol *declare_symbol(Emitter *emitter, const Symbol *symbol);

// Whether it is a function, or by way of aliases another name for one, whatever type the aliases state.
bool names_code(const Symbol *symbol);

// Writes the variables, aliases and tables of constructors.
void emit_data(Emitter *emitter);

// Declares what is referred to but not defined.
void finish_emission(Emitter *emitter);

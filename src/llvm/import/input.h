// One input file, and how its symbols, groups and metadata join the module.
//
// Linking happens as an input is read. Its reader first declares each global, to learn which Symbol the name means,
// and then defines it, which keeps whichever definition a linker would. Bodies are read later through the tables of
// their own input, so nothing is ever remapped.
#pragma once

#include "ir/metadata.h"
#include "llvm/read.h"

// The limit on types, constants and metadata inside one another, and on inlined calls in a source location.
enum { MAXIMUM_NESTING = 256 };

typedef struct Importer Importer;
typedef struct BodySource BodySource;

typedef struct {
    Module *module;
    const char *file_name;
    String contents;
    ReadOptions options;
    Arena *scratch;        // until read_module returns
    bool is_first;         // of the module's inputs
    uint32_t first_symbol; // those from this index on are new with this input
    uint32_t first_comdat;
    uint32_t first_constant; // in the module's pool
    StringMap comdat_numbers;
    SymbolVector aliases;          // that it defines, perhaps in the place of an earlier input's weak symbol
    VECTOR(Symbol) overridden;     // the weak definitions, its own or earlier ones, that have lost as it was read
    IntegerMap overridden_numbers; // by symbol, from 1
    void *reader; // the tables of the text or bitcode reader, which stay as they are once bodies are read
    void (*read_body)(Importer *importer, const BodySource *source);
} Input;

struct BodySource {
    const Input *input;
    uint64_t start;           // as the reader counts
    IndexVector taken_blocks; // in bitcode, the numbers of the blocks that the module's constants name
};

// Must come before any type is made, since sizes depend on it. Either string may be empty.
void import_target(Input *input, String triple, String data_layout);

void import_source_name(Input *input, String name);
void import_module_assembly(Input *input, String text);

// The group of that name. An earlier input's wins.
const Comdat *import_comdat(Input *input, String name, ComdatKind kind);

// The symbol that a global means. `model` has at least its name, kind, linkage, address space and position.
Symbol *declare_global(Input *input, const Symbol *model);

// Gives a declared symbol the complete `model`, unless an earlier input's definition wins. A variable's `attributes`
// may name its section.
void define_global(Input *input, Symbol *symbol, Symbol *model, const FunctionAttributes *attributes);

// Adds to `attachments`, an interned array of Attachment.
Interned with_attachment(Module *module, Arena *scratch, Interned attachments, String kind, Metadata node);

// The function that a constant names as a personality.
Symbol *personality_symbol(Module *module, Value constant);

// Once all nodes are defined, adds one to a named list. Module flags merge as each asks.
void import_named_metadata(Input *input, String name, Metadata node);

// Checks aliases, and marks what llvm.used names.
void finish_input(Input *input);

// The declaration that a call of an undeclared intrinsic implies. Any thread may ask.
Symbol *declare_intrinsic(Module *module, Arena *scratch, String name, const Signature *call);

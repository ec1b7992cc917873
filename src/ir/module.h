// A module: its symbols, and the immutable records that its functions share.
//
// Threads may intern records and declare symbols at any time. All else changes only while one thread runs, except
// for the fields of a function's symbol that the thread compiling it publishes (see ir/bottom_up.h).
#pragma once

#include "base/chunks.h"
#include "base/failure.h"
#include "base/map.h"
#include "base/shared_table.h"
#include "base/system.h"
#include "ir/layout.h"
#include "ir/signature.h"

typedef enum { SYMBOL_FUNCTION, SYMBOL_VARIABLE, SYMBOL_ALIAS, SYMBOL_IFUNC } SymbolKind;

typedef enum {
    LINKAGE_EXTERNAL,
    LINKAGE_EXTERN_WEAK,
    LINKAGE_AVAILABLE_EXTERNALLY,
    LINKAGE_LINKONCE,
    LINKAGE_LINKONCE_ODR,
    LINKAGE_WEAK,
    LINKAGE_WEAK_ODR,
    LINKAGE_COMMON,
    LINKAGE_APPENDING,
    LINKAGE_INTERNAL,
    LINKAGE_PRIVATE,
} Linkage;

typedef enum { VISIBILITY_DEFAULT, VISIBILITY_HIDDEN, VISIBILITY_PROTECTED } Visibility;
typedef enum { DLL_DEFAULT, DLL_IMPORT, DLL_EXPORT } DllStorage;
typedef enum { TLS_NONE, TLS_GENERAL_DYNAMIC, TLS_LOCAL_DYNAMIC, TLS_INITIAL_EXEC, TLS_LOCAL_EXEC } ThreadLocalModel;
typedef enum { ADDRESS_SIGNIFICANT, ADDRESS_UNNAMED, ADDRESS_LOCAL_UNNAMED } AddressSignificance;
typedef enum { COMDAT_ANY, COMDAT_EXACT_MATCH, COMDAT_LARGEST, COMDAT_NO_DEDUPLICATE, COMDAT_SAME_SIZE } ComdatKind;

typedef struct {
    String name;
    ComdatKind kind;
    uint32_t index; // in module->comdats
} Comdat;

// A constant outside any code. Its pool is a Function with no blocks, where constant expressions are instructions
// that are placed nowhere. In code, the only constant expression is a symbol plus an offset.
typedef struct {
    Function *pool;
    Value value;
} Initializer;

struct Symbol {
    String name; // zero-terminated; empty if unnamed
    uint32_t index;
    SymbolKind kind;
    Linkage linkage;
    Visibility visibility;
    DllStorage dll_storage;
    ThreadLocalModel thread_local_model;
    AddressSignificance address_significance;
    bool is_definition;
    bool is_constant;
    bool is_written_elsewhere; // some input does not take it for a constant, and this is not its final definition
    bool is_dso_local;
    bool is_externally_initialized;
    bool allows_interposition; // unless it is dso_local, the dynamic linker may put something unlike it in its place
    bool is_used;              // named by llvm.used, llvm.compiler.used or assembly: it stays, with its name and ABI
    bool is_address_taken;     // referred to other than as a callee; set by find_reached_symbols
    bool is_section_for_zeros; // its section was named for such variables, and so takes no room in the file
    bool is_removed;           // nothing reaches it: printers and emitters pass over it
    uint32_t address_space;
    uint64_t alignment; // in bytes; 0 if not given
    String section;
    String original_name; // if it has been renamed
    const Comdat *comdat;
    Position position;
    Interned attachments; // of metadata

    Type value_type;         // of a variable, or of an alias of one
    Initializer initializer; // of a variable; for an alias, its target; for an ifunc, its resolver

    // Functions only, though an alias of one and an ifunc have a signature too.
    const Signature *signature;
    uint32_t intrinsic; // an Intrinsic, or 0
    Symbol *personality;
    struct BodySource *source; // where the reader finds the body
    Function *body;            // null until read; compact, and never changed in place
    bool is_edited;            // a module pass has changed the body since it was last simplified
    bool is_unsimplified;      // the scalar passes were left to its only caller
    bool has_scope_metadata;   // some access in the body as it was read has !alias.scope or !noalias
    uint8_t scope_count;       // the bits of Scopes that the body has taken
    uint32_t call_count;       // direct calls to it; set by find_reached_symbols
    uint32_t rank;             // its turn in the current bottom-up walk, or 0
    const Signature *inferred; // `signature` with its attributes as the optimizer has found them, or null
    struct InlineSummary *inline_summary;
    struct MachineFunction *machine_code;
    Buffer *rule_log; // for --explain: gets a line for each rule that fires in the function
};

typedef VECTOR(Symbol *) SymbolVector;

typedef struct {
    const char *input; // as the positions of its symbols name it
    String name;
} SourceFile;

struct Module {
    ChunkPool memory;
    Arena arena;                     // for the thread that owns the module, while no other runs
    String source_filename;          // of the first input
    VECTOR(SourceFile) source_files; // of each input that names one
    String triple;
    DataLayout layout;
    String assembly;
    bool assembly_names_unmarked_local; // one that is not `used`
    VECTOR(Comdat *) comdats;
    Function *pool; // of the initializers that were read
    struct MetadataTable *metadata;
    uint32_t input_count;
    uint32_t read_symbol_count;   // later symbols were added by passes, in an order that depends on threads
    uint32_t disabled_techniques; // see ir/techniques.h
    struct Tasks *walk;           // the bottom-up walk in progress, or null

    Lock lock; // guards the fields below
    Arena shared_arena;
    SharedTable symbols; // index 0 is unused
    StringMap symbol_indices;
    SharedTable records; // of InternedRecord; index 0 is the empty record
    StringMap record_indices;
};

// Makes `module` empty, with LLVM's default data layout. It must be zeroed before, and destroyed even on failure.
void module_initialize(Module *module);
void module_destroy(Module *module);

// An empty arena for work on `module`. It must be destroyed before the module is.
static inline Arena arena_for(Module *module) {
    return (Arena){.pool = &module->memory};
}

typedef struct {
    uint64_t size;
    char bytes[]; // followed by a zero byte
} InternedRecord;

Interned intern(Module *module, const void *bytes, size_t size);

// Interns an array of `count` records, more quickly than one by one.
void intern_each(Module *module, const void *records, size_t size, uint32_t count, Interned *results);

// Cheaper than `intern`, for a record that need not have the index of an equal one.
Interned add_record(Module *module, const void *bytes, size_t size);

static inline Interned intern_string(Module *module, String string) {
    return intern(module, string.data, string.length);
}

static inline Interned intern_signature(Module *module, const Signature *signature) {
    return intern(module, signature, signature_size(signature->count));
}

static inline String interned_string(const Module *module, Interned interned) {
    const InternedRecord *record = shared_table_get(&module->records, interned.index);
    return (String){record->bytes, record->size};
}

// Aligned to 8 bytes.
static inline const void *interned_data(const Module *module, Interned interned) {
    return interned_string(module, interned).data;
}

// Interns a C-convention signature with these types and no attributes but `attributes`. At most 8 parameters.
Interned simple_signature(Module *module, Type result, const Type *parameters, uint32_t count,
                          FunctionAttributes attributes);

// The value of a "key"="value" attribute. Its data is null if the key is absent.
String string_attribute(const Module *module, const FunctionAttributes *attributes, String key);

static inline Symbol *symbol_at(const Module *module, uint32_t index) {
    return shared_table_get(&module->symbols, index);
}

// Visits the symbols that are not removed. Only while one thread runs.
#define FOR_EACH_SYMBOL(symbol, module)                                                                                \
    for (Symbol *symbol = next_symbol(module, 0); symbol; symbol = next_symbol(module, symbol->index))

Symbol *next_symbol(const Module *module, uint32_t index);

// Null if no symbol has the name.
Symbol *find_symbol(Module *module, String name);

// Returns the symbol with the name of `model`, adding a copy of `model` if there is none or the name is empty. A pass
// that makes a symbol derives its name from its function's, so that names do not depend on thread order.
Symbol *add_symbol(Module *module, const Symbol *model);

// The function of that name, declared with `signature` if it is new. An existing one may have another signature.
Symbol *declare_function(Module *module, String name, Interned signature);

// `name`, a dot, and the first number from `suffix` up that gives a name that no symbol has. A symbol's own index
// is a good start, since many equal names then need no search.
String unused_symbol_name(Module *module, Arena *arena, String name, uint32_t suffix);

// Gives `symbol` a name that no other symbol has. Only while one thread runs.
void rename_symbol(Module *module, Symbol *symbol, String name);

// Also frees its name. Only while one thread runs.
void remove_symbol(Module *module, Symbol *symbol);

static inline bool symbol_is_local(const Symbol *symbol) {
    return symbol->linkage == LINKAGE_INTERNAL || symbol->linkage == LINKAGE_PRIVATE;
}

static inline void make_symbol_local(Symbol *symbol) {
    symbol->linkage = LINKAGE_INTERNAL;
    symbol->visibility = VISIBILITY_DEFAULT;
    symbol->is_dso_local = true;
    symbol->comdat = NULL;
}

static inline const Signature *known_signature(const Symbol *symbol) {
    return symbol->inferred ? symbol->inferred : symbol->signature;
}

// Whether the definition here behaves as the one that will be linked does, so that it may be inlined or folded.
static inline bool symbol_has_final_meaning(const Symbol *symbol) {
    if (symbol->allows_interposition && symbol->linkage == LINKAGE_EXTERNAL && !symbol->is_dso_local) return false;
    return symbol->is_definition && symbol->linkage != LINKAGE_WEAK && symbol->linkage != LINKAGE_LINKONCE &&
           symbol->linkage != LINKAGE_COMMON && !symbol->is_externally_initialized;
}

// Whether this very definition will run, so that facts found in its optimized body or machine code hold.
static inline bool symbol_is_exact(const Symbol *symbol) {
    return symbol->is_definition &&
           (symbol_is_local(symbol) || (symbol->linkage == LINKAGE_EXTERNAL && symbol->is_dso_local));
}

// The alignment that the address of a variable is known to have, and that a definition is given.
uint64_t symbol_alignment(const Module *module, const Symbol *symbol);

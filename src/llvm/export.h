// How Thimble's IR maps back onto LLVM 22's, for the printer and the bitcode writer alike.
#pragma once

#include "ir/function.h"
#include "llvm/attachment_kinds.h"

// The promise flags that LLVM allows on such an instruction.
unsigned legal_promises(const Instruction *instruction);

// Refuses the constant expressions that older versions of LLVM had and LLVM 22 does not.
void check_constant_expression(Opcode opcode);

// Whether LLVM has only an intrinsic for this opcode.
static inline bool is_exported_as_call(Opcode opcode) {
    return opcode_has(opcode, TRAIT_INTRINSIC) || opcode == OP_REDUCE;
}

// The call that stands for such an instruction.
typedef struct {
    String name;
    Type result;    // for an overflow test, the pair whose second member is wanted
    uint32_t count; // of the instruction's operands, which are the arguments
    Value arguments[3];
    uint32_t alignments[3];
    bool has_flag, flag; // a last argument of type i1
    Type start;          // void, or the type of a first argument that leaves a float reduction as it is
} IntrinsicCall;

IntrinsicCall export_intrinsic(const Function *function, Value value, Arena *arena);

// The entry, and then the others by index.
BlockVector exported_blocks(const Function *function, Arena *arena);

// The debug records in the order of their instructions: those before a value are `order[starts[value]]` up to
// `order[starts[value + 1]]`.
typedef struct {
    uint32_t *starts, *order;
} RecordIndex;

RecordIndex index_debug_records(const Function *function, Arena *arena);

// LLVM has an edge for each case of a switch, and a phi entry for each edge. Counts those that Thimble has merged.
IntegerMap count_switch_edges(const Function *function, Arena *arena);

static inline uint32_t exported_edge_count(const IntegerMap *counts, Block from, Block to) {
    return MAX(integer_map_get(counts, pair_key(from.index, to.index)), 1U);
}

// An attachment: a node of the module, or else a tuple of integers. Weights come after the string "branch_weights".
typedef struct {
    AttachmentKind kind;
    Metadata node;
    Type type;
    uint32_t count;
    const uint64_t *numbers;
} Hint;

typedef VECTOR(Hint) HintVector;

// The attachments that LLVM allows on an instruction, but for its location.
HintVector exported_hints(const Function *function, Value value, const IntegerMap *edge_counts, Arena *arena);

// None in a function with no `subprogram`. In one that has it, LLVM wants a location on every call.
Interned exported_location(const Function *function, Value value, Metadata subprogram);

// None if it is lost.
Value exported_record_value(const Function *function, const DebugRecord *record);

// The null node, and constants that name a symbol that is gone.
bool is_exported_as_null(const Module *module, Metadata node);

bool is_exported(const Symbol *symbol);

// A function as it is written out, with the attributes that were inferred. A definition whose body was dropped becomes
// a declaration.
Symbol exported_function(const Symbol *symbol, const Function *body);

// The symbols in the order in which they are written: variables, aliases, ifuncs, then functions.
SymbolVector exported_symbols(const Module *module, Arena *arena);

// Without `speculatable`, which LLVM takes only from a callee.
const Signature *exported_call_signature(const Function *function, Value call, Arena *arena);

// The address of a block that is gone can only be compared with null.
enum { GONE_BLOCK_ADDRESS = 1 };

// The parts of scalar replacement: how an alloca is accessed, how it is cut, and how accesses are rewritten.
#pragma once

#include "opt/combine/builder.h"

// One load, store, memory transfer or lifetime marker of an alloca.
typedef struct {
    Value access;
    uint32_t position; // of the operand that points into the alloca
    uint32_t begin, end;
} Slice;

typedef VECTOR(Slice) SliceVector;

// A range of bytes that gets an alloca of its own.
typedef struct {
    uint32_t begin, end;
    Type type; // void if it stays in memory
    bool is_read, is_written;
    Value alloca; // none if its contents cannot matter
} Piece;

typedef VECTOR(Piece) PieceVector;

// The type that a slice loads or stores, or void.
static inline Type slice_type(const Function *function, const Slice *slice) {
    Opcode opcode = opcode_of(function, slice->access);
    if (opcode == OP_STORE) return type_of(function, operand(function, slice->access, 1));
    return type_of(function, slice->access);
}

static inline bool slice_is_marker(const Function *function, const Slice *slice) {
    return opcode_has(opcode_of(function, slice->access), TRAIT_MARKER);
}

static inline bool slice_reads(const Function *function, const Slice *slice) {
    return opcode_of(function, slice->access) == OP_LOAD || slice->position == 1;
}

// The first piece that ends after `offset`.
Piece *piece_at(const PieceVector *pieces, uint32_t offset);

// Visits the pieces that a slice overlaps.
#define FOR_EACH_PIECE(piece, pieces, slice)                                                                           \
    for (Piece *piece = piece_at(pieces, (slice)->begin);                                                              \
         piece < (pieces)->items + (pieces)->count && piece->begin < (slice)->end; piece++)

// Cuts an alloca of `size` bytes into adjoining pieces; none if it should stay whole. With `is_last_chance`, small
// ranges that are only ever copied become integers too.
PieceVector choose_pieces(Function *function, const SliceVector *slices, uint32_t size, bool is_last_chance);

// Replaces an access by accesses of the pieces, and adds the new memory instructions to `made`.
void rewrite_slice(Function *function, const Slice *slice, const PieceVector *pieces, ValueVector *made);

// Unpacks accesses of small arrays and structs, and loads through a select or phi of allocas.
bool expose_accesses(Function *function);

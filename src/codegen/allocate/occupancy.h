// Which register units are taken at which points, and by which pieces.
#pragma once

#include "codegen/allocate/allocator.h"

// Who holds one unit within one word of points. Each run of points that a piece holds is listed at its last.
struct Tenancy {
    uint64_t run_ends;
    uint32_t owners[64]; // indices of pieces
};

typedef VECTOR(Piece *) PieceVector;

static inline UnitWords *unit_words(UnitTable table, uint32_t word) {
    return (UnitWords *)(table.rows + word * table.row_size);
}

static inline void mark_points(UnitTable table, unsigned unit, Point first, Point last) {
    for (uint32_t word = first / 64; word <= last / 64; word++) {
        unit_words(table, word)->touched |= UINT64_C(1) << unit;
        unit_words(table, word)->points[unit] |= bits_between(word, first, last);
    }
}

// Makes the table of fixed uses, empty, once the units in play are known.
void create_fixed_table(Allocator *allocator, uint32_t step_bound);

UnitTable copy_fixed_table(const Allocator *allocator);

// Starts with the fixed uses alone.
void create_occupancy(Allocator *allocator);

// Those of `units` that `table` has free throughout.
RegisterMask units_free_in(UnitTable table, const Range *range, RegisterMask units);
RegisterMask units_free_between(UnitTable table, Point first, Point last, RegisterMask units);

void occupy(Allocator *allocator, Piece *piece, Register reg);
void vacate(Allocator *allocator, Piece *piece);

// Appends the pieces that hold any of `units` somewhere in `range`, other than those that bear the allocator's stamp,
// and stamps them. No fixed use may take the units there. Gives up, returning false, if `found` would outgrow `limit`
// or a piece weighs `weight` or more.
bool find_tenants(Allocator *allocator, const Range *range, RegisterMask units, PieceVector *found, uint32_t limit,
                  float weight);

// What it costs to start using `units`.
float opening_price(const Allocator *allocator, RegisterMask units);

// What it costs to save all that is in use.
float saving_price(const Allocator *allocator);

// The price of the moves and long encodings that the piece has with its present register.
float assignment_price(const Allocator *allocator, const Piece *piece);

// The cheapest free register of the piece's class that lies within `units`, or 0.
Register choose_register(const Allocator *allocator, const Piece *piece, RegisterMask units);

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

static inline Tenancy **tenancy_at(const Allocator *allocator, uint32_t word, unsigned unit) {
    return &allocator->tenants[(size_t)word * allocator->unit_count + unit];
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

// Those of the piece's class that no fixed use takes within its range. Most pieces are never asked.
static inline RegisterMask unfixed_units(const Allocator *allocator, Piece *piece) {
    if (!piece->knows_unfixed) piece->unfixed = units_free_in(allocator->fixed, &piece->range, piece->unfixed);
    piece->knows_unfixed = true;
    return piece->unfixed;
}

// Those that the piece could have if no other piece were in its way.
static inline RegisterMask possible_units(const Allocator *allocator, Piece *piece) {
    return piece->allowed & unfixed_units(allocator, piece);
}

void occupy(Allocator *allocator, Piece *piece, Register reg);
void vacate(Allocator *allocator, Piece *piece);

// Visits the pieces that hold any of some units somewhere in a range. No fixed use may take the units there.
typedef struct {
    const Range *range;
    RegisterMask units;     // those still to visit; the lowest is the current one
    uint32_t next_chunk;    // for that unit
    const Tenancy *tenancy; // of the chunk before
    uint64_t run_ends;      // those of its runs that are still to visit
} TenantCursor;

static inline TenantCursor start_tenants(const Range *range, RegisterMask units) {
    return (TenantCursor){range, units};
}

// Moves on to the next word in which the range meets a tenant, if there is one.
static inline bool find_shared_word(const Allocator *allocator, TenantCursor *cursor) {
    for (; cursor->units; cursor->units &= cursor->units - 1, cursor->next_chunk = 0) {
        unsigned unit = count_trailing_zeros(cursor->units);
        while (cursor->next_chunk < cursor->range->count) {
            Chunk chunk = cursor->range->items[cursor->next_chunk++];
            uint64_t shared = unit_words(allocator->taken, chunk.word)->points[unit] & chunk.bits;
            if (!shared) continue;
            cursor->tenancy = *tenancy_at(allocator, chunk.word, unit);
            // A carry runs from each shared point to the end of its run.
            uint64_t inner = ~cursor->tenancy->run_ends;
            cursor->run_ends = (((shared & inner) + inner) | shared) & ~inner;
            return true;
        }
    }
    return false;
}

// The next tenant that does not bear the allocator's stamp, which it is then given; or null.
static inline Piece *next_tenant(const Allocator *allocator, TenantCursor *cursor) {
    while (cursor->run_ends || find_shared_word(allocator, cursor)) {
        Piece *tenant = allocator->pieces.items[cursor->tenancy->owners[count_trailing_zeros(cursor->run_ends)]];
        cursor->run_ends &= cursor->run_ends - 1;
        if (tenant->stamp == allocator->stamp) continue;
        tenant->stamp = allocator->stamp;
        return tenant;
    }
    return NULL;
}

// What it costs to start using `units`.
float opening_price(const Allocator *allocator, RegisterMask units);

// What it costs to save all that is in use.
float saving_price(const Allocator *allocator);

// The price of the moves and long encodings that the piece has with its present register.
float assignment_price(const Allocator *allocator, const Piece *piece);

// The cheapest free register of the piece's class that lies within `units`, or 0.
Register choose_register(const Allocator *allocator, const Piece *piece, RegisterMask units);

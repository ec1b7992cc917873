// Chooses where to cut an alloca, and the type of each piece. Every slice's ends are cuts, unless they fall inside a
// load or store that must stay whole; overlapping ones then share an integer or a vector. Costs a sort of the slices.
#include <stdlib.h>

#include "opt/scalar/memory/bytes.h"
#include "opt/scalar/memory/slices.h"
#include "target/target.h"

enum {
    MOST_COPIED_WORDS = 4,  // in a range that is only copied, and still becomes integers
    MOST_NEW_ACCESSES = 512 // that cutting transfers may add, beyond a few for each slice
};

static int compare_offsets(const void *a, const void *b) {
    uint32_t left = *(const uint32_t *)a;
    uint32_t right = *(const uint32_t *)b;
    return THREE_WAY(left, right);
}

Piece *piece_at(const PieceVector *pieces, uint32_t offset) {
    uint32_t low = 0;
    for (uint32_t high = pieces->count; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (pieces->items[middle].end <= offset)
            low = middle + 1;
        else
            high = middle;
    }
    return pieces->items + low;
}

static PieceVector cut_at_all_ends(const Function *function, const SliceVector *slices, uint32_t size) {
    uint32_t *cuts = NEW_UNINITIALIZED(function->scratch, uint32_t, slices->count * 2 + 1);
    uint32_t count = 0;
    cuts[count++] = size;
    FOR_EACH(slice, slices) {
        if (slice->begin) cuts[count++] = slice->begin;
        if (slice->end < size) cuts[count++] = slice->end;
    }
    qsort(cuts, count, sizeof *cuts, compare_offsets);
    PieceVector pieces = {0};
    for (uint32_t position = 0, begin = 0; position < count; begin = cuts[position++])
        if (cuts[position] > begin) vector_push(function->scratch, &pieces, (Piece){begin, cuts[position]});
    return pieces;
}

// A scalar of several words may be cut between them.
static void join_within_scalars(const Function *function, const SliceVector *slices, PieceVector *pieces) {
    uint32_t word = function->target->word_bits / 8;
    bool *joins_previous = NEW_ARRAY(function->scratch, bool, pieces->count);
    FOR_EACH(slice, slices) {
        Type type = slice_type(function, slice);
        if (type_is_void(type)) continue;
        bool is_divisible = !type_is_vector(type) && !type_is_pointer(type);
        FOR_EACH_PIECE(piece, pieces, slice) {
            if (piece->begin == slice->begin || (is_divisible && (piece->begin - slice->begin) % word == 0)) continue;
            joins_previous[piece - pieces->items] = true;
        }
    }
    uint32_t count = 0;
    for (uint32_t position = 0; position < pieces->count; position++) {
        if (joins_previous[position])
            pieces->items[count - 1].end = pieces->items[position].end;
        else
            pieces->items[count++] = pieces->items[position];
    }
    pieces->count = count;
}

// Front ends move anything as integers, so any other type says more about a piece.
static unsigned type_preference(Type type) {
    if (type_is_void(type)) return 0;
    return type_is_vector(type) ? 4 : type_is_pointer(type) ? 3 : type_is_float(type) ? 2 : 1;
}

static Type integer_for(const Piece *piece) {
    return integer_type(MIN((piece->end - piece->begin) * 8, MAXIMUM_INTEGER_WIDTH));
}

static void note_slice(const Function *function, const Slice *slice, Piece *piece) {
    *(slice_reads(function, slice) ? &piece->is_read : &piece->is_written) = true;
    Type type = slice_type(function, slice);
    if (type_is_void(type)) return;
    bool is_exact = slice->begin == piece->begin && slice->end == piece->end;
    bool is_padded = type_bits(function->module, type) % 8 != 0;
    if (!is_exact || is_padded) type = integer_for(piece);
    if (type_preference(type) > type_preference(piece->type)) piece->type = type;
}

// A type such as i1 does not hold all the bits of its bytes, so it serves only where nothing else is used.
static void narrow_padded_pieces(const Function *function, const SliceVector *slices, PieceVector *pieces) {
    Type *sole_types = NEW_ARRAY(function->scratch, Type, pieces->count);
    FOR_EACH(slice, slices) {
        if (slice_is_marker(function, slice)) continue;
        Type type = slice_type(function, slice);
        FOR_EACH_PIECE(piece, pieces, slice) {
            Type *sole = &sole_types[piece - pieces->items];
            bool is_exact = slice->begin == piece->begin && slice->end == piece->end && !type_is_void(type);
            *sole = is_exact && (type_is_void(*sole) || SAME(*sole, type)) ? type : piece->type;
        }
    }
    for (uint32_t position = 0; position < pieces->count; position++)
        pieces->items[position].type = sole_types[position];
}

// The alignment that all transfers have at the far end.
static uint64_t transfer_alignment(const Function *function, const SliceVector *slices) {
    uint64_t alignment = function->target->word_bits / 8;
    if (function->target->allows_unaligned_access) return alignment;
    FOR_EACH(slice, slices) {
        const Instruction *access = instruction_of(function, slice->access);
        if (access->opcode != OP_MEMCPY && access->opcode != OP_MEMMOVE) continue;
        uint64_t far = slice->position ? destination_alignment(access) : source_alignment(access);
        alignment = MIN(alignment, alignment_at_offset(far, slice->begin));
    }
    return alignment;
}

static PieceVector give_types_to_copies(const Function *function, const SliceVector *slices,
                                        const PieceVector *pieces) {
    uint64_t alignment = transfer_alignment(function, slices);
    PieceVector result = {0};
    FOR_EACH(piece, pieces) {
        bool is_small = piece->end - piece->begin <= MOST_COPIED_WORDS * alignment;
        if (!type_is_void(piece->type) || !is_small || !piece->is_read || !piece->is_written) {
            vector_push(function->scratch, &result, *piece);
            continue;
        }
        for (uint32_t begin = piece->begin, size; begin < piece->end; begin += size) {
            size = (uint32_t)alignment_at_offset(alignment, begin);
            while (size > piece->end - begin) size /= 2;
            vector_push(function->scratch, &result, (Piece){begin, begin + size, integer_type(size * 8), true, true});
        }
    }
    return result;
}

static bool is_affordable(const Function *function, const SliceVector *slices, const PieceVector *pieces) {
    uint64_t accesses = 0;
    FOR_EACH(slice, slices)
        if (!slice_is_marker(function, slice))
            accesses += (uint64_t)(piece_at(pieces, slice->end - 1) - piece_at(pieces, slice->begin));
    return accesses <= MOST_NEW_ACCESSES + 4 * (uint64_t)slices->count;
}

PieceVector choose_pieces(Function *function, const SliceVector *slices, uint32_t size, bool is_last_chance) {
    PieceVector pieces = cut_at_all_ends(function, slices, size);
    if (pieces.count > 1) join_within_scalars(function, slices, &pieces);
    if (!is_affordable(function, slices, &pieces)) return (PieceVector){0};
    bool has_padded_type = false;
    FOR_EACH(slice, slices) {
        if (slice_is_marker(function, slice)) continue;
        FOR_EACH_PIECE(piece, &pieces, slice) note_slice(function, slice, piece);
        Type type = slice_type(function, slice);
        has_padded_type |= !type_is_void(type) && type_bits(function->module, type) % 8;
    }
    FOR_EACH(piece, &pieces)
        if (!type_is_void(piece->type) && !has_byte_image(function->module, piece->type)) return (PieceVector){0};
    if (has_padded_type) narrow_padded_pieces(function, slices, &pieces);
    if (is_last_chance) pieces = give_types_to_copies(function, slices, &pieces);
    const Piece *first = pieces.items;
    bool is_unchanged = pieces.count == 1 && type_is_void(first->type) && first->is_read && first->is_written;
    return is_unchanged ? (PieceVector){0} : pieces;
}

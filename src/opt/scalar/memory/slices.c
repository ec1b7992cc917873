// Rewrites the accesses of a split alloca. A piece with a type is only ever loaded and stored whole, so that promotion
// takes it afterwards.
#include "opt/scalar/memory/slices.h"

#include "ir/effects.h"
#include "opt/scalar/memory/bytes.h"

typedef struct {
    Builder builder;
    Function *function;
    const Slice *slice;
    Instruction access;
    ValueVector *made;
} Rewriter;

// The bytes that the slice shares with one piece.
typedef struct {
    const Piece *piece;
    uint32_t in_slice, in_piece, size;
    Type type; // for moving them, if the piece has one
} Overlap;

static Overlap overlap_with(const Slice *slice, const Piece *piece) {
    uint32_t begin = MAX(slice->begin, piece->begin);
    uint32_t size = MIN(slice->end, piece->end) - begin;
    bool is_whole = size == piece->end - piece->begin;
    Type type = is_whole || type_is_void(piece->type) ? piece->type : integer_type(size * 8);
    return (Overlap){piece, begin - slice->begin, begin - piece->begin, size, type};
}

static uint64_t piece_alignment(const Rewriter *rewriter, const Piece *piece) {
    return access_alignment(instruction_of(rewriter->function, piece->alloca));
}

static Value load_piece(Rewriter *rewriter, const Piece *piece) {
    if (!piece->alloca.index) return undef_constant(rewriter->function, piece->type);
    return build(&rewriter->builder, make_load(piece->type, piece->alloca, piece_alignment(rewriter, piece)));
}

static Value read_overlap(Rewriter *rewriter, Overlap overlap, Type type) {
    return extract_bytes(&rewriter->builder, load_piece(rewriter, overlap.piece), overlap.in_piece, type);
}

static void write_overlap(Rewriter *rewriter, Overlap overlap, Value value) {
    const Piece *piece = overlap.piece;
    bool is_whole = overlap.size == piece->end - piece->begin;
    Value old = is_whole ? undef_constant(rewriter->function, piece->type) : load_piece(rewriter, piece);
    value = insert_bytes(&rewriter->builder, old, overlap.in_piece, value);
    build(&rewriter->builder, make_store(piece->alloca, value, piece_alignment(rewriter, piece)));
}

static Value rewrite_load(Rewriter *rewriter, const PieceVector *pieces) {
    const Slice *slice = rewriter->slice;
    Type type = rewriter->access.type;
    Value image = undef_constant(rewriter->function, integer_type((slice->end - slice->begin) * 8));
    FOR_EACH_PIECE(piece, pieces, slice) {
        Overlap overlap = overlap_with(slice, piece);
        if (overlap.size == slice->end - slice->begin) return read_overlap(rewriter, overlap, type);
        image =
            insert_bytes(&rewriter->builder, image, overlap.in_slice, read_overlap(rewriter, overlap, overlap.type));
    }
    return extract_bytes(&rewriter->builder, image, 0, type);
}

static void rewrite_store(Rewriter *rewriter, Overlap overlap) {
    Value value = operand(rewriter->function, rewriter->slice->access, 1);
    if (overlap.size < rewriter->slice->end - rewriter->slice->begin)
        value = extract_bytes(&rewriter->builder, value, overlap.in_slice, overlap.type);
    write_overlap(rewriter, overlap, value);
}

static Value emit(Rewriter *rewriter, Instruction instruction) {
    Value value = build(&rewriter->builder, instruction);
    vector_push(rewriter->function->scratch, rewriter->made, value);
    return value;
}

// `far` is the transfer's other operand, with its alignment: a pointer, or the byte of a memset.
static void transfer_in_memory(Rewriter *rewriter, Overlap overlap, Value far, uint64_t far_alignment) {
    Instruction transfer = rewriter->access;
    uint32_t position = rewriter->slice->position;
    uint64_t alignment = alignment_at_offset(piece_alignment(rewriter, overlap.piece), overlap.in_piece);
    Type size_type = type_of(rewriter->function, operand(rewriter->function, rewriter->slice->access, 2));
    transfer.operands[position] = build_offset(&rewriter->builder, overlap.piece->alloca, overlap.in_piece, 0);
    transfer.operands[!position] = far;
    transfer.operands[2] = integer_constant(rewriter->function, size_type, overlap.size);
    transfer.detail = position ? transfer_detail(far_alignment, alignment) : transfer_detail(alignment, far_alignment);
    if (transfer.opcode == OP_MEMMOVE) transfer.opcode = OP_MEMCPY;
    emit(rewriter, transfer);
}

static void rewrite_transfer(Rewriter *rewriter, Overlap overlap) {
    Builder *builder = &rewriter->builder;
    bool reads = rewriter->slice->position == 1;
    bool is_fill = rewriter->access.opcode == OP_MEMSET;
    Value far = operand(rewriter->function, rewriter->slice->access, !reads);
    uint64_t alignment = reads ? destination_alignment(&rewriter->access) : source_alignment(&rewriter->access);
    alignment = alignment_at_offset(alignment, overlap.in_slice);
    if (!is_fill) far = build_offset(builder, far, overlap.in_slice, FLAG_INBOUNDS | FLAG_NSW);
    if (type_is_void(overlap.type))
        transfer_in_memory(rewriter, overlap, far, alignment);
    else if (is_fill)
        write_overlap(rewriter, overlap, repeat_byte(builder, far, overlap.type));
    else if (reads)
        emit(rewriter, make_store(far, read_overlap(rewriter, overlap, overlap.type), alignment));
    else
        write_overlap(rewriter, overlap, emit(rewriter, make_load(overlap.type, far, alignment)));
}

void rewrite_slice(Function *function, const Slice *slice, const PieceVector *pieces, ValueVector *made) {
    Rewriter rewriter = {builder_before(function, slice->access), function, slice,
                         *instruction_of(function, slice->access), made};
    Opcode opcode = rewriter.access.opcode;
    if (opcode == OP_LOAD) {
        replace_value(function, slice->access, rewrite_load(&rewriter, pieces));
        return;
    }
    FOR_EACH_PIECE(piece, pieces, slice) {
        if (!piece->alloca.index) continue;
        if (opcode == OP_STORE)
            rewrite_store(&rewriter, overlap_with(slice, piece));
        else if (!opcode_has(opcode, TRAIT_MARKER))
            rewrite_transfer(&rewriter, overlap_with(slice, piece));
        else if (opcode == OP_LIFETIME_START || type_is_void(piece->type))
            emit(&rewriter, make_unary(opcode, TYPE_VOID, piece->alloca));
    }
    erase_instruction(function, slice->access);
}

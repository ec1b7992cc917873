// Buffers with gaps.
#include "base/sparse.h"

enum { LONGEST_STORED_RUN = 4096 };

void sparse_append_gap(SparseBuffer *buffer, uint32_t count) {
    if (!count) return;
    if (buffer->gaps.count && vector_last(&buffer->gaps).end == sparse_size(buffer)) buffer->gaps.count--;
    buffer->omitted += count;
    vector_push(buffer->bytes.arena, &buffer->gaps, (Gap){sparse_size(buffer), buffer->omitted});
}

void sparse_append_zeros(SparseBuffer *buffer, uint32_t count) {
    if (count > LONGEST_STORED_RUN)
        sparse_append_gap(buffer, count);
    else if (count)
        memset(buffer_extend(&buffer->bytes, count), 0, count);
}

void sparse_append(SparseBuffer *buffer, const SparseBuffer *more) {
    for (uint32_t index = 0; index <= more->gaps.count; index++) {
        SparsePiece piece = sparse_piece(more, index);
        buffer_append_string(&buffer->bytes, piece.bytes);
        sparse_append_gap(buffer, piece.zeros);
    }
}

char *sparse_at(const SparseBuffer *buffer, uint32_t offset) {
    uint32_t low = 0;
    for (uint32_t high = buffer->gaps.count; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (buffer->gaps.items[middle].end <= offset)
            low = middle + 1;
        else
            high = middle;
    }
    return buffer->bytes.items + (offset - (low ? buffer->gaps.items[low - 1].omitted : 0));
}

SparsePiece sparse_piece(const SparseBuffer *buffer, uint32_t index) {
    Gap before = index ? buffer->gaps.items[index - 1] : (Gap){0};
    Gap after = index < buffer->gaps.count ? buffer->gaps.items[index] : (Gap){sparse_size(buffer), buffer->omitted};
    String stored = {buffer_string(&buffer->bytes).data, after.end - after.omitted};
    return (SparsePiece){string_drop(stored, before.end - before.omitted), after.omitted - before.omitted};
}

void sparse_copy(const SparseBuffer *buffer, char *destination) {
    for (uint32_t index = 0; index <= buffer->gaps.count; index++) {
        SparsePiece piece = sparse_piece(buffer, index);
        memcpy(destination, piece.bytes.data, piece.bytes.length);
        memset(destination + piece.bytes.length, 0, piece.zeros);
        destination += piece.bytes.length + piece.zeros;
    }
}

String sparse_string(Arena *arena, const SparseBuffer *buffer) {
    char *bytes = arena_allocate(arena, sparse_size(buffer));
    sparse_copy(buffer, bytes);
    return (String){bytes, sparse_size(buffer)};
}

// A buffer that stores long runs of zeros as gaps, which take no memory. It holds less than 4 GiB in all.
#pragma once

#include "base/text.h"

typedef struct {
    uint32_t end;     // the offset after it
    uint32_t omitted; // the bytes of this gap and all before it
} Gap;

// Start one as `(SparseBuffer){.bytes.arena = arena}`.
typedef struct {
    Buffer bytes; // all but the gaps; append to these directly
    VECTOR(Gap) gaps;
    uint32_t omitted;
} SparseBuffer;

// For reading only.
static inline SparseBuffer sparse_from(String text) {
    return (SparseBuffer){{(char *)text.data, (uint32_t)text.length}};
}

static inline uint32_t sparse_size(const SparseBuffer *buffer) {
    return buffer->bytes.count + buffer->omitted;
}

// Both append zeros. The first makes a gap however few they are.
void sparse_append_gap(SparseBuffer *buffer, uint32_t count);
void sparse_append_zeros(SparseBuffer *buffer, uint32_t count);

void sparse_append(SparseBuffer *buffer, const SparseBuffer *more);

// The byte at `offset`, which is in no gap.
char *sparse_at(const SparseBuffer *buffer, uint32_t offset);

// Stored bytes, and the size of the gap after them.
typedef struct {
    String bytes;
    uint32_t zeros;
} SparsePiece;

// There is one piece more than there are gaps.
SparsePiece sparse_piece(const SparseBuffer *buffer, uint32_t index);

// Writes out all bytes, zeros too.
void sparse_copy(const SparseBuffer *buffer, char *destination);
String sparse_string(Arena *arena, const SparseBuffer *buffer);

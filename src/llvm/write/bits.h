// Writes the container of bitcode. Only blobs use an abbreviation, which keeps this simple and costs about half again
// in size.
#pragma once

#include "llvm/bitcode/codes.h"

typedef VECTOR(uint64_t) Fields;

// Start one as `(BitWriter){output}`.
typedef struct {
    Buffer *output;   // null to write nothing
    uint64_t pending; // the bits that do not fill a word yet
    unsigned pending_count;
    unsigned depth;
    uint32_t block_starts[3];
} BitWriter;

void begin_bit_block(BitWriter *bits, BlockKind kind);
void end_bit_block(BitWriter *bits);
void write_record(BitWriter *bits, unsigned code, const uint64_t *fields, uint32_t count);

// The only record of its block.
void write_blob_record(BitWriter *bits, unsigned code, String blob);

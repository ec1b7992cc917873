// Packs records into 32-bit words.
#include "llvm/write/bits.h"

#include "base/bits.h"

enum { TOP_LEVEL_WIDTH = 2, INNER_WIDTH = 3, BLOB_ENCODING = 5 };

static void write_fixed(BitWriter *bits, uint64_t value, unsigned width) {
    bits->pending |= value << bits->pending_count;
    bits->pending_count += width;
    if (bits->pending_count < 32) return;
    buffer_append_little_endian(bits->output, bits->pending, 4);
    bits->pending >>= 32;
    bits->pending_count -= 32;
}

static void write_variable(BitWriter *bits, uint64_t value, unsigned width) {
    uint64_t more = UINT64_C(1) << (width - 1);
    for (; value >= more; value >>= width - 1) write_fixed(bits, (value & (more - 1)) | more, width);
    write_fixed(bits, value, width);
}

static void fill_word(BitWriter *bits) {
    if (bits->pending_count) write_fixed(bits, 0, 32 - bits->pending_count);
}

void begin_bit_block(BitWriter *bits, BlockKind kind) {
    if (!bits->output) return;
    ASSERT(bits->depth < COUNT_OF(bits->block_starts));
    write_fixed(bits, ENTER_BLOCK, bits->depth ? INNER_WIDTH : TOP_LEVEL_WIDTH);
    write_variable(bits, kind, 8);
    write_variable(bits, INNER_WIDTH, 4);
    fill_word(bits);
    write_fixed(bits, 0, 32); // the length
    bits->block_starts[bits->depth++] = bits->output->count;
}

void end_bit_block(BitWriter *bits) {
    if (!bits->output) return;
    write_fixed(bits, END_BLOCK, INNER_WIDTH);
    fill_word(bits);
    uint32_t start = bits->block_starts[--bits->depth];
    uint32_t words = (bits->output->count - start) / 4;
    for (unsigned byte = 0; byte < 4; byte++) bits->output->items[start - 4 + byte] = (char)(words >> 8 * byte);
}

void write_record(BitWriter *bits, unsigned code, const uint64_t *fields, uint32_t count) {
    if (!bits->output) return;
    write_fixed(bits, UNABBREVIATED_RECORD, INNER_WIDTH);
    write_variable(bits, code, 6);
    write_variable(bits, count, 6);
    for (uint32_t index = 0; index < count; index++) write_variable(bits, fields[index], 6);
}

void write_blob_record(BitWriter *bits, unsigned code, String blob) {
    write_fixed(bits, DEFINE_ABBREVIATION, INNER_WIDTH);
    write_variable(bits, 2, 5); // a literal code, and a blob
    write_fixed(bits, true, 1);
    write_variable(bits, code, 8);
    write_fixed(bits, false, 1);
    write_fixed(bits, BLOB_ENCODING, 3);
    write_fixed(bits, FIRST_ABBREVIATION, INNER_WIDTH);
    write_variable(bits, blob.length, 6);
    fill_word(bits);
    buffer_append_string(bits->output, blob);
    buffer_append_little_endian(bits->output, 0, (unsigned)(align_up(blob.length, 4) - blob.length));
}

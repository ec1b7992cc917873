// RUN: %frontend-a9 -O2 %s -o %t.bc
// RUN: thimble --verify -S %t.bc -o - | FileCheck %s
#include <stdint.h>

// C promotes the bytes to int, but 8-bit lanes are enough.
// CHECK-LABEL: add_bytes:
// CHECK: vadd.i8 q
void add_bytes(uint8_t *restrict to, const uint8_t *a, const uint8_t *b, int count) {
    for (int index = 0; index < count; index++) to[index] = a[index] + b[index];
}

// CHECK-LABEL: sum_bytes:
// CHECK: vpadal.u16
unsigned sum_bytes(const uint8_t *bytes, int count) {
    unsigned sum = 0;
    for (int index = 0; index < count; index++) sum += bytes[index];
    return sum;
}

// CHECK-LABEL: green:
// CHECK: vld3.8
void green(uint8_t *restrict to, const uint8_t *pixels, int count) {
    for (int index = 0; index < count; index++)
        to[index] = pixels[3 * index] + pixels[3 * index + 1] + pixels[3 * index + 2];
}

// Each pass needs the one before.
// CHECK-LABEL: prefix_sums:
// CHECK-NOT: vst1
void prefix_sums(int *items, int count) {
    for (int index = 1; index < count; index++) items[index] += items[index - 1];
}

// NEON would flush denormal numbers.
// CHECK-LABEL: exact_floats:
// CHECK-NOT: vmul.f32 q
void exact_floats(float *restrict to, const float *from, int count) {
    for (int index = 0; index < count; index++) to[index] = from[index] * 3;
}

// CHECK-LABEL: declined:
// CHECK-NOT: vst1
void declined(int *restrict to, const int *from, int count) {
#pragma clang loop vectorize(disable)
    for (int index = 0; index < count; index++) to[index] = from[index] + 1;
}

// CHECK-LABEL: two_at_a_time:
// CHECK: vadd.i32 d
void two_at_a_time(int *restrict to, const int *from, int count) {
#pragma clang loop vectorize_width(2)
    for (int index = 0; index < count; index++) to[index] = from[index] + 1;
}

// CHECK-LABEL: three_at_a_time:
// CHECK: vadd.i32 d
// CHECK-NOT: vadd.i32 q
void three_at_a_time(int *restrict to, const int *from, int count) {
#pragma clang loop vectorize_width(3)
    for (int index = 0; index < count; index++) to[index] = from[index] + 1;
}

// CHECK-LABEL: not_interleaved:
// CHECK: vadd.i32 q
// CHECK-NOT: vadd.i32 q
// CHECK: .size not_interleaved
void not_interleaved(int *items, int count) {
#pragma clang loop interleave(disable)
    for (int index = 0; index < count; index++) items[index] += 1;
}

// CHECK-LABEL: forced_in_small_code:
// CHECK: vadd.i32 q
__attribute__((cold)) void forced_in_small_code(int *items, int count) {
#pragma clang loop vectorize(enable)
    for (int index = 0; index < count; index++) items[index] += 1;
}

// CHECK-LABEL: scale_samples:
// CHECK: vmull.s16
// CHECK: vqrshrn.s32 {{.*}}, #12
void scale_samples(int16_t *samples, int16_t gain, int count) {
    for (int index = 0; index < count; index++) {
        int scaled = (samples[index] * gain + 2048) >> 12;
        if (scaled > INT16_MAX) scaled = INT16_MAX;
        if (scaled < INT16_MIN) scaled = INT16_MIN;
        samples[index] = scaled;
    }
}

// The fields of a word are lanes of bytes, and the division needs no product.
// CHECK-LABEL: premultiply:
// CHECK: vld4.8
// CHECK: vsra.u16
// CHECK: vst4.8
void premultiply(uint32_t *pixels, int count) {
    for (int index = 0; index < count; index++) {
        uint32_t pixel = pixels[index], alpha = pixel >> 24;
        pixels[index] = alpha << 24 | (pixel >> 16 & 255) * alpha / 255 << 16 | (pixel >> 8 & 255) * alpha / 255 << 8 |
                        (pixel & 255) * alpha / 255;
    }
}

// CHECK-LABEL: last_negative:
// CHECK: vmax.u32 q
int last_negative(const int *items, int count) {
    int last = -1;
    for (int index = 0; index < count; index++)
        if (items[index] < 0) last = index;
    return last;
}

// CHECK-LABEL: four_by_hand:
// CHECK: vld4.16
int four_by_hand(const int16_t *a, int count) {
    int sum = 0;
    for (int at = 0; at + 4 <= count; at += 4) sum += a[at] * a[at + 1] + a[at + 2] * a[at + 3];
    return sum;
}

// Another thread may own the elements that are not stored.
// CHECK-LABEL: store_some:
// CHECK-NOT: vst1
void store_some(int *items, int count) {
    for (int index = 0; index < count; index++)
        if (items[index] < 0) items[index] = 0;
}

// Unrolled, each store might change the next load.
// CHECK-LABEL: short_rows:
// CHECK: vrhadd.u8 d
void short_rows(uint8_t *to, const uint8_t *from, int pitch, int rows) {
    for (; rows; rows--, to += pitch, from += pitch)
        for (int x = 0; x < 8; x++) to[x] = (to[x] + from[x] + 1) >> 1;
}

// CHECK-LABEL: narrow_index:
// CHECK: vmvn q
void narrow_index(uint8_t *bytes, uint16_t count) {
    for (uint16_t index = 0; index < count; index++) bytes[index] = ~bytes[index];
}

// CHECK-LABEL: wide_index:
// CHECK: vmvn q
void wide_index(uint8_t *bytes, int count) {
    for (int64_t index = 0; index < count; index++) bytes[index] = ~bytes[index];
}

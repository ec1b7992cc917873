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
    for (int index = 0; index < count; index++) to[index] = pixels[3 * index] + pixels[3 * index + 1] + pixels[3 * index + 2];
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

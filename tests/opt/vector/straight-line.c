// RUN: %frontend-a9 -O2 %s -o %t.bc
// RUN: thimble -O2 --verify --emit-llvm %t.bc -o - | FileCheck %s
// RUN: thimble -O2 --verify -c %t.bc -o %t.o && %run-a9 %t.o

#define KERNEL __attribute__((noinline))

// CHECK-LABEL: @add_commuted(
// CHECK: add <4 x i32>
// CHECK: store <4 x i32>
KERNEL void add_commuted(int *restrict to, const int *a, const int *b) {
    to[0] = a[0] + b[0];
    to[1] = b[1] + a[1];
    to[2] = a[2] + b[2];
    to[3] = b[3] + a[3];
}

// CHECK-LABEL: @reverse_and_scale(
// CHECK: shufflevector
// CHECK: mul <4 x i32>
KERNEL void reverse_and_scale(int *restrict to, const int *a, int factor) {
    for (int index = 0; index < 4; index++) to[index] = a[3 - index] * factor;
}

// Each store may change the next load.
// CHECK-LABEL: @may_overlap(
// CHECK-NOT: x i32>
// CHECK: ret void
KERNEL void may_overlap(int *to, const int *a) {
    for (int index = 0; index < 4; index++) to[index] = a[index] + 1;
}

// NEON would flush denormal numbers.
// CHECK-LABEL: @exact_floats(
// CHECK-NOT: fmul <
// CHECK: ret void
KERNEL void exact_floats(float *restrict to, const float *a) {
    for (int index = 0; index < 4; index++) to[index] = a[index] * a[index];
}

// CHECK-LABEL: @dot_product(
// CHECK: @llvm.vector.reduce.add
KERNEL int dot_product(const short *a, const short *b) {
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2] + a[3] * b[3] + a[4] * b[4] + a[5] * b[5] + a[6] * b[6] +
           a[7] * b[7] + a[8];
}

// The later loads may not move above the one that acquires.
// CHECK-LABEL: @acquires(
// CHECK-NOT: load <
// CHECK: ret void
KERNEL void acquires(int *restrict to, const int *a, int *ready) {
    int first = a[0], second = a[1];
    to[4] = __atomic_load_n(ready, __ATOMIC_ACQUIRE);
    to[0] = first * 3, to[1] = a[2] * 3, to[2] = second * 3, to[3] = a[3] * 3;
}

// CHECK-LABEL: @one_word(
// CHECK-NOT: <4 x
// CHECK: load i32
KERNEL unsigned one_word(const unsigned char *bytes) {
    return bytes[0] | bytes[1] << 8 | bytes[2] << 16 | (unsigned)bytes[3] << 24;
}

int main(void) {
    static int a[] = {1, 2, 3, 4, 0}, b[] = {10, 20, 30, 40}, sums[4], scaled[4];
    static short numbers[] = {1, -2, 3, 4, 5, 6, 7, 8, 9, 10};
    add_commuted(sums, a, b);
    reverse_and_scale(scaled, b, 3);
    may_overlap(a + 1, a);
    return !(sums[1] == 22 && sums[3] == 44 && scaled[0] == 120 && scaled[2] == 60 && a[4] == 5 &&
             dot_product(numbers, numbers + 1) == 233);
}

// Without a vector unit, the vectorizers use the DSP instructions on bytes and halves.
// RUN: %frontend-m4 -O2 %s -o %t.m4.bc && thimble --verify -S %t.m4.bc -o - | FileCheck %s
// RUN: %frontend-m7 -O2 %s -o %t.m7.bc && thimble --verify -S %t.m7.bc -o - | FileCheck %s
// RUN: %frontend-m33 -O2 %s -o %t.m33.bc && thimble --verify -S %t.m33.bc -o - | FileCheck %s
// RUN: thimble --verify -c %t.m4.bc -o %t.o && %run-m4 %t.o
// They need the extension, and words at any address.
// RUN: %frontend-m3 -O2 %s -o %t.bc && thimble --verify -S %t.bc -o - | FileCheck %s --check-prefix=NONE
// RUN: %frontend-m4 -O2 -mno-unaligned-access %s -o %t.bc && \
// RUN:   thimble --verify -S %t.bc -o - | FileCheck %s --check-prefix=NONE
// NONE-NOT: {{smlad|smlald|add8|qadd16|usada8}}
#include <stdint.h>

#define KERNEL __attribute__((noinline))

// CHECK-LABEL: dot_product:
// CHECK: smlad
KERNEL int dot_product(const int16_t *a, const int16_t *b, int count) {
    int sum = 0;
    for (int index = 0; index < count; index++) sum += a[index] * b[index];
    return sum;
}

// CHECK-LABEL: energy:
// CHECK: smlald
KERNEL int64_t energy(const int16_t *a, int count) {
    int64_t sum = 0;
    for (int index = 0; index < count; index++) sum += a[index] * a[index];
    return sum;
}

// CHECK-LABEL: four_taps:
// CHECK-COUNT-2: {{smlad|smuad}}
KERNEL int four_taps(const int16_t *a, const int16_t *b) {
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2] + a[3] * b[3];
}

// CHECK-LABEL: add_bytes:
// CHECK: uadd8
KERNEL void add_bytes(uint8_t *to, const uint8_t *from, int count) {
    for (int index = 0; index < count; index++) to[index] += from[index];
}

// CHECK-LABEL: mix:
// CHECK: qadd16
KERNEL void mix(int16_t *to, const int16_t *from, int count) {
    for (int index = 0; index < count; index++) {
        int sum = to[index] + from[index];
        to[index] = sum > INT16_MAX ? INT16_MAX : sum < INT16_MIN ? INT16_MIN : sum;
    }
}

// CHECK-LABEL: difference:
// CHECK: usada8
KERNEL int difference(const uint8_t *a, const uint8_t *b, int count) {
    int sum = 0;
    for (int index = 0; index < count; index++) sum += a[index] > b[index] ? a[index] - b[index] : b[index] - a[index];
    return sum;
}

// The assembly passes the GE flags across the loop.
// CHECK-LABEL: keeps_flags:
// CHECK-NOT: uadd8
// CHECK: sel
unsigned keeps_flags(uint8_t *to, const uint8_t *from, int count, unsigned a, unsigned b) {
    unsigned result;
    __asm__ volatile("usub8 %0, %1, %2" : "=r"(result) : "r"(a), "r"(b));
    for (int index = 0; index < count; index++) to[index] += from[index];
    __asm__ volatile("sel %0, %1, %2" : "=r"(result) : "r"(a), "r"(b));
    return result;
}

int main(void) {
    static int16_t halves[] = {1, -2, 3, 4, 30000, -30000, 7, -32768};
    static uint8_t bytes[] = {200, 1, 2, 3, 4, 5, 6, 250, 100, 9, 8, 7, 6, 5, 4, 3};
    if (dot_product(halves, halves + 1, 5) != -899879996 || energy(halves + 1, 7) != 2873741902 ||
        four_taps(halves, halves + 1) != 120004 || difference(bytes + 1, bytes + 8, 7) != 362)
        return 1;
    add_bytes(bytes, bytes + 8, 7);
    mix(halves + 3, halves + 3, 5);
    return !(bytes[0] == 44 && bytes[6] == 10 && bytes[7] == 250 && halves[3] == 8 && halves[4] == 32767 &&
             halves[5] == -32768);
}

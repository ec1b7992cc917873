// Carries that the source keeps in variables stay in the flags, and give the same results.
// RUN: %frontend-m4 -O2 %s -o %t.bc && thimble --verify -S %t.bc -o - | FileCheck %s
// RUN: thimble --verify %t.bc -o %t.o && %run-m4 %t.o
// RUN: %frontend-a9 -O2 %s -o - | thimble --verify - -o %t.o && %run-a9 %t.o

#include <stdint.h>

#define CHAIN(name, type, link)                                                                                        \
    __attribute__((noinline)) unsigned name(uint32_t *result, const uint32_t *a, const uint32_t *b) {                  \
        type carry = 0;                                                                                                \
        for (int word = 0; word < 3; word++) result[word] = link;                                                      \
        return (uint64_t)carry >> (sizeof carry - 4) * 8;                                                              \
    }

// CHECK-LABEL: by_builtin:
// CHECK: adds
// CHECK-COUNT-2: adcs
CHAIN(by_builtin, unsigned, __builtin_addc(a[word], b[word], carry, &carry))

// CHECK-LABEL: by_pairs:
// CHECK: adds
// CHECK-COUNT-2: adcs
CHAIN(by_pairs, uint64_t, carry = (uint64_t)a[word] + b[word] + (carry >> 32))

// CHECK-LABEL: borrowing:
// CHECK: subs
// CHECK-COUNT-2: sbcs
CHAIN(borrowing, unsigned, __builtin_subc(a[word], b[word], carry, &carry))

// CHECK-LABEL: swap_within_halves:
// CHECK: rev16
uint32_t swap_within_halves(uint32_t x) {
    return (x & 0xff00ff) << 8 | (x >> 8 & 0xff00ff);
}

// CHECK-LABEL: add_product:
// CHECK: smlalbb
__attribute__((noinline)) int64_t add_product(int64_t sum, const int16_t *a, int b) {
    return sum + *a * (int16_t)b;
}

__attribute__((optnone, noinline)) static int differs(unsigned out, const uint32_t *result, const uint32_t *a,
                                                      const uint32_t *b, int sign) {
    int64_t total = 0;
    for (int word = 0; word < 3; word++) {
        total = (total >> 32) + a[word] + sign * (int64_t)b[word];
        if (result[word] != (uint32_t)total) return 1;
    }
    return out != (total >> 32 != 0);
}

int main(void) {
    static const uint32_t WORDS[] = {0, 1, 0x80000000, 0xffffffff};
    for (unsigned choice = 0; choice < 4096; choice++) {
        uint32_t words[6], result[3], *a = words, *b = words + 3;
        for (int word = 0; word < 6; word++) words[word] = WORDS[choice >> 2 * word & 3];
        if (differs(by_builtin(result, a, b), result, a, b, 1) || differs(by_pairs(result, a, b), result, a, b, 1) ||
            differs(borrowing(result, a, b), result, a, b, -1))
            return 1;
    }
    volatile int factor = 0x1234fffd;
    int16_t other = (int16_t)(factor + 10);
    return add_product(INT64_C(1) << 32, &other, factor) != (INT64_C(1) << 32) - 21;
}

// Code for speed compares soft floats, multiplies wide and divides by constants in line. Each result must equal that of
// the runtime library, which a twin that is not optimized calls.
// RUN: %frontend-m0 -O2 %s -o %t.bc && thimble --verify %t.bc -o %t.o && %run-m0 %t.o
// RUN: thimble -S %t.bc -o - | FileCheck %s
// RUN: %frontend-m4 -O2 %s -o %t.bc && thimble --verify %t.bc -o %t.o && %run-m4 %t.o

#include <stdint.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

// Defines name(), which says whether the two forms of the statements differ.
#define TWINS(name, type, ...)                                                                                         \
    __attribute__((noinline)) uint64_t name##_quick(type a, type b) {                                                  \
        uint64_t sum = 0;                                                                                              \
        __VA_ARGS__ return sum;                                                                                        \
    }                                                                                                                  \
    __attribute__((optnone, noinline)) uint64_t name##_plain(type a, type b) {                                         \
        uint64_t sum = 0;                                                                                              \
        __VA_ARGS__ return sum;                                                                                        \
    }                                                                                                                  \
    static int name(type a, type b) {                                                                                  \
        return name##_quick(a, b) != name##_plain(a, b);                                                               \
    }

#define NOTE(value) sum = (sum << 7 | sum >> 57) ^ (uint64_t)(value);
#define COMPARE(b) NOTE(a < b) NOTE(a <= b) NOTE(a > b) NOTE(a >= b) NOTE(a == b) NOTE(!(a < b))
#define COMPARISONS(type)                                                                                              \
    COMPARE(b) COMPARE((type)0.0) COMPARE((type)-0.0) COMPARE((type)1) COMPARE((type)-1)                               \
    COMPARE((type)__builtin_inf()) COMPARE((type)-__builtin_inf())
#define DIVIDE(divisor) NOTE(a / (divisor)) NOTE(a % (divisor))
#define DIVISIONS DIVIDE(3) DIVIDE(7) DIVIDE(10) DIVIDE(14) DIVIDE(255) DIVIDE(-9) DIVIDE(1000000007)

// CHECK-LABEL: floats_quick:
// CHECK-NOT: __aeabi
// CHECK-LABEL: .size floats_quick
TWINS(floats, float, COMPARISONS(float))
TWINS(doubles, double, COMPARISONS(double))
TWINS(bytes, uint8_t, DIVISIONS)
TWINS(halves, int16_t, DIVISIONS)
TWINS(unsigned_halves, uint16_t, DIVISIONS)
TWINS(words, int32_t, DIVISIONS NOTE((int64_t)a * b))
TWINS(unsigned_words, uint32_t, DIVISIONS NOTE((uint64_t)a * b))
TWINS(pairs, int64_t, DIVISIONS DIVIDE(1000000000000))

// CHECK-LABEL: unsigned_pairs_quick:
// CHECK-NOT: __aeabi
// CHECK-LABEL: .size unsigned_pairs_quick
TWINS(unsigned_pairs, uint64_t, DIVISIONS DIVIDE(1000000000000) NOTE(a * b))

static int floats_differ(void) {
    static const uint32_t SINGLES[] = {0, 1, 0x3f7fffff, 0x3f800000, 0x3f800001,
                                       0x7f7fffff, 0x7f800000, 0x7f800001, ~0U};
    static const uint64_t DOUBLES[] = {0, 1, 0x3fefffffffffffff, 0x3ff0000000000000, 0x3ff0000000000001,
                                       0x7fefffffffffffff, 0x7ff0000000000000, 0x7ff0000000000001, ~0ULL};
    union { uint32_t bits; float value; } singles[2 * COUNT_OF(SINGLES)];
    union { uint64_t bits; double value; } pairs[2 * COUNT_OF(SINGLES)];
    for (unsigned index = 0; index < COUNT_OF(singles); index++) {
        singles[index].bits = SINGLES[index / 2] ^ index << 31;
        pairs[index].bits = DOUBLES[index / 2] ^ (uint64_t)index << 63;
    }
    for (unsigned left = 0; left < COUNT_OF(singles); left++)
        for (unsigned right = 0; right < COUNT_OF(singles); right++)
            if (floats(singles[left].value, singles[right].value) || doubles(pairs[left].value, pairs[right].value))
                return 1;
    return 0;
}

int main(void) {
    uint64_t random = 1;
    for (unsigned round = 0; round < 4096; round++) {
        uint64_t other = random;
        random = random * 6364136223846793005 + 1442695040888963407;
        uint64_t edge = (UINT64_C(1) << round % 64) - (round >> 6 & 1);
        uint64_t number = round < 256 ? edge : random >> round % 64;
        if (round & 128) number = -number;
        if (bytes(number, 0) || halves(number, 0) || unsigned_halves(number, 0) || words(number, other >> 9) ||
            unsigned_words(number, other >> 9) || pairs(number, 0) || unsigned_pairs(number, other))
            return 2;
    }
    return floats_differ();
}

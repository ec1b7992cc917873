// Expressions with special rules, on the numbers at the edges of each rule's range, against LLVM's unoptimized code.
// RUN: bash %S/Inputs/compare.sh %s %t m0 %frontend-m0
// RUN: bash %S/Inputs/compare.sh %s %t m4 %frontend-m4
// RUN: bash %S/Inputs/compare.sh %s %t a9 %frontend-a9 -fno-pic

#include <stdint.h>
#include <stdio.h>

typedef uint32_t u32;
typedef uint64_t u64;

#define S(x) ((int32_t)(x))
#define WIDE(x, y) ((u64)(x) << 32 | (y))
#define FOLD(x) ((u32)(x) ^ (u32)((x) >> 32) * 3)
#define CLAMP(x, low, high) ((x) < (low) ? (low) : (x) > (high) ? (high) : (x))
#define FLOAT(x)                                                                                                       \
    (((union {                                                                                                         \
         u32 bits;                                                                                                     \
         float number;                                                                                                 \
     }){x})                                                                                                            \
         .number)

#define ORDERS(X, name, left, right)                                                                                   \
    X(name##_equal, left == right)                                                                                     \
    X(name##_unequal, left != right)                                                                                   \
    X(name##_below, left < right)                                                                                      \
    X(name##_above, left > right ? b : 7) X(name##_least, left >= right ? 300 : a) X(name##_most, -(left <= right))

#define WITH(X, name, k)                                                                                               \
    X(add_##name, a + (k))                                                                                             \
    X(and_##name, a &(k))                                                                                              \
    X(or_##name, a | (k))                                                                                              \
    X(times_##name, a *(k) + b) X(test_##name, a &(k) ? a : b) X(wide_##name, FOLD(WIDE(a, b) + WIDE(k, k)))           \
        ORDERS(X, unsigned_##name, a, (u32)(k)) ORDERS(X, signed_##name, S(a), S(k))                                   \
            X(wide_above_##name, WIDE(a, b) > WIDE(k, -(k)))                                                           \
                X(wide_below_##name, (int64_t)WIDE(a, b) < (int64_t)WIDE(k, k))

#define CASE(value, result)                                                                                            \
    case value:                                                                                                        \
        return result;

#define EXPRESSIONS(X)                                                                                                 \
    X(two_addends, FOLD((u64)a *b + a + (b ^ 5)))                                                                      \
    X(extended_addend, FOLD(WIDE(b, a) - S(a * b))) X(zero_masks, -(a == 0) ^ -(b != 0) * 3) X(bit_clear, !(a & 256))  \
        X(mask_if, (a > 31 ? a & 31 : a) + a * b) WITH(X, one, 1u) WITH(X, byte, 255u) WITH(X, bit, 256u) WITH(        \
            X, far, 4097u) WITH(X, low, 0x7ffffu) WITH(X, largest, 0x7fffffffu) WITH(X, sign, 0x80000000u)             \
            WITH(X, high, -256u) WITH(X, hole, 0xffe007ffu) WITH(X, minus, -7u) ORDERS(X, words, a, b) ORDERS(         \
                X, signs, S(a), S(b)) ORDERS(X, floats, FLOAT(a), FLOAT(b)) ORDERS(X, pairs, WIDE(a, b), WIDE(b, 256)) \
                ORDERS(X, signed_pairs, (int64_t)WIDE(a, b),                                                           \
                       (int64_t)WIDE(b, a)) X(ordered_unequal, __builtin_islessgreater(FLOAT(a), FLOAT(b)))            \
                    X(field, a >> 7 & 0x3ff) X(signed_field, S(a << 9) >> 20) X(moved_field, (a & 0x3f) << 4)          \
                        X(insert, (a & 0xfff000ffu) | (b << 8 & 0xfff00)) X(insert_top, (a & 0xfff) | b << 12) X(      \
                            extend_add, a + (int8_t)b + (uint16_t)(a * b)) X(halves,                                   \
                                                                             (u32)((int16_t)a * (S(b) >> 16)) + b)     \
                            X(saturate, CLAMP(S(a) >> 3, -128, 127)) X(saturate_positive, CLAMP(S(a), 0, 4095)) X(     \
                                rotate,                                                                                \
                                __builtin_rotateleft32(a, b)) X(rotate_operand, b ^ __builtin_rotateright32(a, 7))     \
                                X(funnel, (u32)(WIDE(a, b) >> (b & 31))) X(swap_half, (int16_t)__builtin_bswap16(a))   \
                                    X(high_product, (u32)((int64_t)S(a) * S(b) >> 32))                                 \
                                        X(accumulate, FOLD((u64)a *b + WIDE(b, a)))                                    \
                                            X(negate_wide, FOLD(-WIDE(a, b))) X(count, a + (a < b) - (S(b) > 5))       \
                                                X(both, (a > 9) & (b != 0) ? a : ~b)                                   \
                                                    X(carry, __builtin_add_overflow(a, b, &b) + b)                     \
                                                        X(overflow, __builtin_sub_overflow(S(a), S(b), &(int32_t){0})) \
                                                            X(minimum, S(a) < S(b) ? a : b)                            \
                                                                X(unpredictable,                                       \
                                                                  __builtin_unpredictable(S(a) > S(b)) ? a + 1 : b)    \
                                                                    X(dense, ({                                        \
                                                                          switch (a) {                                 \
                                                                              CASE(1, b)                               \
                                                                              CASE(2, ~b)                              \
                                                                              CASE(3, b * 5)                           \
                                                                              CASE(5, 8) CASE(6, b >> 1)               \
                                                                                  CASE(7, b + 9)                       \
                                                                          }                                            \
                                                                          0;                                           \
                                                                      })) X(sparse, ({                                 \
                                                                                switch (a) {                           \
                                                                                    CASE(-7u, b)                       \
                                                                                    CASE(0, 4)                         \
                                                                                    CASE(255 ... 257, ~b)              \
                                                                                    CASE(4097, 6) CASE(0x80000000u, 9) \
                                                                                }                                      \
                                                                                1;                                     \
                                                                            })) X(bits, ({                             \
                                                                                      switch (a) {                     \
                                                                                      case 1:                          \
                                                                                      case 3:                          \
                                                                                      case 7:                          \
                                                                                      case 9:                          \
                                                                                      case 31: return b * b;           \
                                                                                      }                                \
                                                                                      b;                               \
                                                                                  }))

#ifndef REFERENCE
#define DEFINE(name, expression)                                                                                       \
    u32 tested_##name(u32 a, u32 b) {                                                                                  \
        return expression;                                                                                             \
    }
EXPRESSIONS(DEFINE)
#else
#define DEFINE(name, expression)                                                                                       \
    u32 tested_##name(u32, u32);                                                                                       \
    static u32 reference_##name(u32 a, u32 b) {                                                                        \
        return expression;                                                                                             \
    }
EXPRESSIONS(DEFINE)

#define ROW(name, expression) {#name, tested_##name, reference_##name},
static const struct {
    const char *name;
    u32 (*tested)(u32, u32), (*reference)(u32, u32);
} ROWS[] = {EXPRESSIONS(ROW)};

static const u32 EDGES[] = {1,       6,          8,          31,         256,  4097, 0x8000,
                            0x80000, 0x7fc00000, 0x80000000, 0xffe007ff, -256, -7,   0x12345678};

int main(void) {
    enum { COUNT = 3 * sizeof EDGES / sizeof *EDGES };
    for (unsigned row = 0; row < sizeof ROWS / sizeof *ROWS; row++) {
        for (unsigned pair = 0; pair < COUNT * COUNT; pair++) {
            u32 a = EDGES[pair % COUNT / 3] + pair % 3 - 1, b = EDGES[pair / COUNT / 3] + pair / COUNT % 3 - 1;
            if (ROWS[row].tested(a, b) == ROWS[row].reference(a, b)) continue;
            printf("%s is wrong for %#lx and %#lx\n", ROWS[row].name, (unsigned long)a, (unsigned long)b);
            return 1;
        }
    }
    return 0;
}
#endif

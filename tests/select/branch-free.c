// On Thumb-1, the choices of a function that makes one with a mask give the same results as those that branch.
// RUN: %frontend-m0 -O2 %s -o - | thimble --verify - -o %t.o && %run-m0 %t.o
// RUN: %frontend-m0 -Oz %s -o - | thimble --verify - -o %t.o && %run-m0 %t.o

#include <stdint.h>

#define NOTE(condition) sum = sum * 3 + ((condition) ? 5 : x & 2);
#define COMPARE(a, b) NOTE(a == b) NOTE(a != b) NOTE(a < b) NOTE(a <= b) NOTE(a > b) NOTE(a >= b)
#define BODY                                                                                                           \
    uint32_t x = a, y = b, sum = x & -(uint32_t)(y < 7), unsigned_result;                                              \
    int32_t result;                                                                                                    \
    COMPARE(a, b) COMPARE((int64_t)a, (int64_t)b) COMPARE(x, y) COMPARE((int32_t)x, (int32_t)y)                        \
    NOTE(__builtin_add_overflow(x, y, &unsigned_result)) NOTE(__builtin_sub_overflow(x, y, &unsigned_result))          \
    NOTE(__builtin_add_overflow((int32_t)x, (int32_t)y, &result))                                                      \
    NOTE(__builtin_sub_overflow((int32_t)x, (int32_t)y, &result))                                                      \
    return sum;

__attribute__((noinline)) uint32_t with_masks(uint64_t a, uint64_t b) {
    BODY
}

__attribute__((optnone, noinline)) uint32_t with_branches(uint64_t a, uint64_t b) {
    BODY
}

int main(void) {
    static const uint64_t WORDS[] = {0, 1, 0x7fffffff, 0x80000000, 0xffffffff};
    for (unsigned index = 0; index < 5 * 5 * 5 * 5; index++) {
        uint64_t a = WORDS[index % 5] << 32 | WORDS[index / 5 % 5];
        uint64_t b = WORDS[index / 25 % 5] << 32 | WORDS[index / 125];
        if (with_masks(a, b) != with_branches(a, b)) return 1;
    }
    return 0;
}

// Tail calls that overwrite their own stack arguments, results that fit no registers, and the stack protector.
// RUN: bash %S/../frames/Inputs/run-levels.sh %s %t m0 %frontend-m0 -fstack-protector-strong
// RUN: bash %S/../frames/Inputs/run-levels.sh %s %t m4 %frontend-m4 -fstack-protector-strong
// RUN: bash %S/../frames/Inputs/run-levels.sh %s %t a9 %frontend-a9 -fstack-protector-strong

#include <stdlib.h>

#define NOINLINE __attribute__((noinline))

typedef struct {
    int words[20];
} Large;

NOINLINE int weigh(int a, int b, int c, int d, int e, int f) {
    return a + 2 * b + 3 * c + 4 * d + 100 * e + 1000 * f;
}
NOINLINE int exchange(int a, int b, int c, int d, int e, int f) {
    __attribute__((musttail)) return weigh(b, a, d, c, f, e);
}

NOINLINE int ends(int first, Large large) {
    return first + large.words[0] * large.words[19];
}
NOINLINE int second(Large one, Large other) {
    return one.words[19] - other.words[0];
}
NOINLINE int forward(Large one, Large other) {
    __attribute__((musttail)) return second(other, one);
}

typedef short Lanes __attribute__((vector_size(32)));
NOINLINE Lanes twice(Lanes lanes) {
    return lanes + lanes;
}

NOINLINE void *resume_at(void **buffer) {
    __builtin_longjmp(buffer, 1);
}

NOINLINE int jumps(int kept) {
    void *buffer[5];
    if (__builtin_setjmp(buffer)) return kept;
    return resume_at(buffer) != NULL;
}

void *(*volatile leave)(void **) = resume_at;
volatile int seven = 7;

// The arguments keep their places in the frame, though they are dead after the first return.
NOINLINE int jumps_late(int first, int second) {
    void *buffer[5];
    if (__builtin_setjmp(buffer)) return first * 100 + second;
    int sum = first, mix = second;
    for (int round = 0; round < seven; round++) {
        mix ^= sum += seven;
        if (round == 2) leave(buffer);
    }
    return sum + mix;
}

// It saves every register, whether or not one is its frame pointer.
NOINLINE int saves_all(int count) {
    volatile char bytes[count];
    __builtin_unwind_init();
    return bytes[0] = 3;
}

static volatile int is_expected;
unsigned long __stack_chk_guard = 0x5a5a5a5a;
void __stack_chk_fail(void) {
    exit(!is_expected);
}

NOINLINE void fill(volatile char *bytes, int count) {
    while (count--) bytes[count] = 0;
}

NOINLINE void overrun(int count) {
    char buffer[16];
    fill(buffer, count);
}

int main(void) {
    Large one = {{[0] = 3, [19] = 5}}, other = {{[0] = 7, [19] = 11}};
    overrun(16);
    if (exchange(1, 2, 3, 4, 5, 6) != 5628 || ends(1, one) != 16 || forward(one, other) != 8 ||
        twice((Lanes){0} + 21)[15] != 42 || jumps(9) != 9 || jumps_late(42, 1) != 4201 || saves_all(seven) != 3)
        return 1;
    is_expected = 1;
    overrun(24);
    return 1;
}

// Objects of variable size and over-aligned ones, alone and together, beside variadic and stack arguments.
// RUN: bash %S/Inputs/run-levels.sh %s %t m0 %frontend-m0
// RUN: bash %S/Inputs/run-levels.sh %s %t m4 %frontend-m4
// RUN: bash %S/Inputs/run-levels.sh %s %t a9 %frontend-a9

#include <stdarg.h>
#include <stdint.h>

#define NOINLINE __attribute__((noinline))

static volatile int faults;

NOINLINE static int fill(char *memory, int size, int alignment, int a, int on_stack) {
    __asm__ volatile("" : "+r"(memory));
    faults += (uintptr_t)memory % alignment != 0;
    for (int index = 0; index < size; index++) ((volatile char *)memory)[index] = (char)a;
    return on_stack;
}

NOINLINE static int variable(int size, int b, int c, int d, int on_stack) {
    char fixed[300];
    int sum = fill(fixed, 300, 1, 1, b);
    for (int round = 0; round < 3; round++) {
        char changing[size + round];
        sum += fill(changing, size + round, 1, 2, c) + changing[0];
    }
    return sum + fixed[0] + fixed[299] + d + on_stack;
}

NOINLINE static int aligned(int a, int b, int c, int d, int on_stack) {
    _Alignas(64) char first[10];
    _Alignas(1024) char second[10];
    return fill(first, 10, 64, a, b) + fill(second, 10, 1024, c, d) + first[9] + second[0] + on_stack;
}

NOINLINE static int both(int size, ...) {
    _Alignas(32) char fixed[40];
    char *changing = __builtin_alloca_with_align(size, 8 * 128);
    int sum = fill(fixed, 40, 32, 3, 0) + fill(changing, size, 128, 4, 0);
    va_list arguments;
    va_start(arguments, size);
    for (int count = 0; count < 5; count++) sum += va_arg(arguments, int);
    sum += (int)va_arg(arguments, long long);
    va_end(arguments);
    return sum + fixed[39] + changing[size - 1];
}

int main(void) {
    volatile int size = 21;
    if (variable(size, 10, 100, 1000, 10000) != 11318) return 1;
    if (aligned(1, 20, 3, 400, 5000) != 5424) return 2;
    if (both(size, 1, 2, 3, 4, 5, 600LL) != 622) return 3;
    return faults;
}

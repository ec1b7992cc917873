// Constraints, modifiers, register variables and asm goto.
// RUN: bash %S/../frames/Inputs/run-levels.sh %s %t m0 %frontend-m0
// RUN: bash %S/../frames/Inputs/run-levels.sh %s %t m4 %frontend-m4
// RUN: bash %S/../frames/Inputs/run-levels.sh %s %t a9 %frontend-a9

#include <stdint.h>

#define ASM(text, ...) __asm__ volatile(".syntax unified\n" text __VA_ARGS__)
#define NOINLINE __attribute__((noinline))

NOINLINE int early_clobber(int a, int b) {
    int result;
    ASM("movs %0, %3\n adds %0, %1\n adds %0, %2", : "=&l"(result) : "l"(a), "l"(b), "I"(7) : "cc");
    return result;
}

NOINLINE uint64_t pair(uint64_t a, uint64_t b) {
    ASM("adds %Q0, %Q1\n adcs %R0, %H1", : "+r"(a) : "r"(b) : "cc");
    return a;
}

NOINLINE int memory(int *cell, int value) {
    int old;
    ASM("ldr %0, %1\n str %2, %1", : "=&l"(old), "+m"(*cell) : "l"(value));
    return old + *cell;
}

NOINLINE int named(int a, int b) {
    register int first __asm__("r1") = a, second __asm__("r0") = b;
    ASM("subs r1, r0\n movs r4, #%c2\n adds r1, r4", : "+r"(first) : "r"(second), "i"(3) : "r4", "cc");
    return first;
}

NOINLINE int jump(int a) {
    int next;
    __asm__ goto(".syntax unified\n adds %0, %1, #1\n bne .Lnear%=\n b %l[wrapped]\n.Lnear%=:"
                 : "=l"(next)
                 : "l"(a)
                 : "cc"
                 : wrapped);
    return next;
wrapped:
    return next + 100;
}

NOINLINE double floats(float a, double b) {
#ifdef __ARM_FP
    ASM("vadd.f32 %0, %0, %0", : "+t"(a));
    ASM("vmov %Q0, %R0, %P1", : "=r"(b) : "w"(b));
#else
    ASM("", : "+r"(b));
    a += a;
#endif
    return a + b;
}

// There are registers enough only if the outputs take those of inputs.
NOINLINE uint64_t many_pairs(uint64_t a, uint64_t b, uint64_t c) {
    uint64_t first, second;
#if __ARM_ARCH_ISA_THUMB == 1
    ASM("push {%Q2}; push {%Q3}; push {%Q4}; pop {%Q0}; pop {%R0}; pop {%Q1}; movs %R1, #0",
        : "=r"(first), "=r"(second) : "r"(a), "r"(b), "r"(c) : "cc");
#else
    uint64_t unused;
    ASM("push {%Q3}; push {%Q4}; push {%Q5}; pop {%Q0}; pop {%R0}; pop {%Q1}; mov %R1, #0",
        : "=r"(first), "=r"(second), "=r"(unused) : "r"(a), "r"(b), "r"(c));
#endif
    return first + (second << 8);
}

int main(void) {
    return early_clobber(10, 20) != 37 || pair(0x1ffffffff, 0x200000001) != 0x400000000 || memory(&(int){4}, 5) != 9 ||
           named(10, 4) != 9 || jump(4) != 5 || jump(-1) != 100 || floats(1.5f, 2) != 5 ||
            many_pairs(1, 2, 3) != 0x200000103;
}

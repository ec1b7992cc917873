// Mistakes that an ARM back end easily makes in calls, registers and alignment.
// RUN: %frontend-m4 -O2 -fno-omit-frame-pointer %s -o - | thimble --verify -S - -o - | FileCheck %s --check-prefix=M4
// RUN: %frontend-a9 -O2 %s -o - | thimble --verify -S - -o - | FileCheck %s --check-prefix=A9
// RUN: bash %S/../frames/Inputs/run-levels.sh %s %t m0 %frontend-m0
// RUN: bash %S/../frames/Inputs/run-levels.sh %s %t m4 %frontend-m4
// RUN: bash %S/../frames/Inputs/run-levels.sh %s %t a9t %frontend-a9t

#define NOINLINE __attribute__((noinline))

// The helper that the compiler calls between a comparison and its second use changes the flags.
NOINLINE long long flags_across_helper(int a, int b, long long c, long long d) {
    long long quotient = (a < b ? c : -c) / d;
    return a < b ? quotient + 1 : quotient;
}

// The ABI's helpers take and give floats in core registers, even where other functions use the FPU's.
// M4-LABEL: helper_floats:
// M4: vmov r0, s0
// M4: bl __aeabi_f2d
// M4-NOT: bl
// M4: vmov {{d0, r0, r1|s0, r0}}
NOINLINE double helper_floats(float value) {
    return value;
}

// Once a float has gone to the stack, a later one does not fill the free s1. The pair is aligned to 8 there.
typedef struct {
    _Alignas(8) float first;
    float second;
} Pair;
// A9-LABEL: no_back_filling:
// A9-DAG: vldr s{{[0-9]+}}, [sp, #8]
// A9-DAG: vldr s{{[0-9]+}}, [sp, #16]
NOINLINE float no_back_filling(float a, double b, double c, double d, double e, double f, double g, double h,
                               double on_stack, float late, Pair pair) {
    return late - pair.first;
}

// Thumb-2 cannot multiply sp, so its copy must stay a copy.
// M4-LABEL: stack_operand:
// M4: mov [[COPY:r[0-3]]], sp
// M4: mul{{.*}}[[COPY]]
register unsigned stack_pointer __asm__("sp");
NOINLINE unsigned stack_operand(unsigned factor) {
    return stack_pointer * factor;
}

// Assembly does not get the frame pointer, however many registers it wants.
// M4-LABEL: crowded_assembly:
// M4: {{add|mov}} r7, sp
// M4-NOT: r7
// M4: @ operands
// M4-NOT: r7
// M4: end
NOINLINE void crowded_assembly(volatile int *p) {
    __asm__ volatile("@ operands %0 %1 %2 %3 %4 %5 %6 end"
                     :
                     : "l"(*p), "l"(*p), "l"(*p), "l"(*p), "l"(*p), "l"(*p), "l"(*p));
}

// Assembly that names the frame pointer, as a Thumb system call does, gets it, and the caller gets it back.
NOINLINE int named_r7(int value) {
    register int number __asm__("r7") = value;
    int result;
    __asm__ volatile("movs %0, r7" : "=l"(result) : "r"(number) : "cc");
    return result;
}

// A veneer may change r12 on the way to a callee that does not, and a weak callee may be replaced by any other.
static NOINLINE int known(int value) {
    return value + 1;
}
__attribute__((weak)) int replaceable(int value) {
    return value + 1;
}
// M4-LABEL: across_known:
// M4-NOT: r12
// M4: .size across_known
NOINLINE int across_known(int a, int b, int c, int d) {
    return known(a) + a * b + known(d) * c - b;
}
// M4-LABEL: across_weak:
// M4: mov [[KEPT:r[4-6]]], r1
// M4: bl replaceable
// M4: [[KEPT]]
NOINLINE int across_weak(int a, int b) {
    return replaceable(a) * b;
}

// NEON's alignment hint faults if it is not met.
typedef int Loose __attribute__((vector_size(16), aligned(4)));
// A9-LABEL: loose_vector:
// A9-NOT: {{:(64|128)}}
// A9: bx lr
NOINLINE void loose_vector(Loose *vector) {
    *vector += *vector;
}

int main(void) {
    volatile int one = 1;
    int words[6] __attribute__((aligned(8))) = {1, 2, 3, 4, 5, 6};
    loose_vector((Loose *)(words + one));
    crowded_assembly(&one);
    return flags_across_helper(one, 2, 70, 7) != 11 || flags_across_helper(3, one, 70, 7) != -10 ||
           helper_floats(one) != 1 || no_back_filling(0, 0, 0, 0, 0, 0, 0, 0, 0, 9, (Pair){2, 3}) != 7 ||
           stack_operand(one) % 4 || named_r7(one + 4) != 5 || across_known(one, 2, 3, 4) != 17 ||
           across_weak(one, 3) != 6 || words[4] != 10;
}

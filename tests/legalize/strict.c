// Strict floating point keeps its rounding mode and its exceptions, even on constants and when the result is unused.
// RUN: %frontend-a9 -O2 -Xclang -fexperimental-strict-floating-point -ffp-model=strict %s -o %t.bc
// RUN: thimble --emit-llvm -S %t.bc -o - | FileCheck %s
// RUN: thimble --verify %t.bc -o %t.o && %run-a9 %t.o
// CHECK: llvm.experimental.constrained.fcmps

#include <fenv.h>

typedef float Floats __attribute__((vector_size(16)));

static int raised(int exception) {
    int found = fetestexcept(exception);
    feclearexcept(FE_ALL_EXCEPT);
    return found;
}

static volatile int seen;

__attribute__((noinline)) int compares_again(float a, float b) {
    int is_equal = a == b;
    feclearexcept(FE_ALL_EXCEPT);
    if (is_equal) seen = 1;
    return fetestexcept(FE_INVALID);
}

int main(void) {
    float one = 1, three = 3, zero = 0, tiny = 1e-10F, unknown = __builtin_nanf("");
    fesetround(FE_UPWARD);
    float above = one / three;
    Floats sums = (Floats){one, one, one, one} + tiny;
    fesetround(FE_DOWNWARD);
    float below = one / three;
    if (above <= below || sums[3] == one) return 1;
    if (raised(FE_DIVBYZERO)) return 2;
    (void)(one / zero);
    if (!raised(FE_DIVBYZERO)) return 3;
    if (unknown == one || raised(FE_INVALID)) return 4;
    if (unknown < one || !raised(FE_INVALID)) return 5;
    if (compares_again(__builtin_nansf(""), one)) return 6;
    return (int)__builtin_trunc((double)three) != 3;
}

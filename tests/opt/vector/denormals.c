// NEON flushes denormal numbers, which -ffast-math allows and -fapprox-func does not.
// RUN: %frontend-a9 -O2 -fapprox-func %s -o %t.bc && thimble -S %t.bc -o - | FileCheck %s --check-prefix=EXACT
// RUN: %frontend-a9 -O2 -ffast-math %s -o %t.bc && thimble -S %t.bc -o - | FileCheck %s --check-prefix=FAST

// EXACT: vadd.f32 s
// EXACT-NOT: vadd.f32 {{[dq]}}
// FAST: vadd.f32 q
void add(float *restrict sums, const float *restrict terms) {
    for (int index = 0; index < 64; index++) sums[index] += terms[index];
}

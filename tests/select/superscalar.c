// What is done only for cores that overlap instructions, and the motion of what selection brings to light.
// DEFINE: %{check} = thimble --verify -S - -o - | FileCheck %s
// RUN: %frontend-m7 -O2 %s -o - | %{check} --check-prefixes=ALL,WIDE,M7
// RUN: %frontend-a9 -O2 %s -o - | %{check} --check-prefixes=ALL,WIDE,A9
// RUN: %frontend-m0 -O2 %s -o - | %{check} --check-prefixes=ALL,M0

#include <stdint.h>

// ALL-LABEL: latest_term_last:
// WIDE: add{{.*}} #100
// WIDE: add{{.*}} r0, {{.*}}lsr #5
unsigned latest_term_last(unsigned a, unsigned b, unsigned c) {
    return (a * b >> 5) + c + 100;
}

// ALL-LABEL: smaller:
// M7: vselgt.f32
float smaller(float a, float b) {
    return a < b ? a : b;
}

// ALL-LABEL: cross:
// A9: vmul.f32
// A9: vmls.f32
float cross(float a, float b, float c, float d) {
    return a * b - c * d;
}

// Both loads go first, though allocation gave them one register.
// ALL-LABEL: loads_first:
// WIDE: ldrb
// WIDE-NOT: eor
// WIDE: ldrb
// WIDE: eor
unsigned loads_first(unsigned state, const uint8_t *bytes) {
    return (state ^ bytes[0]) << 3 ^ bytes[7];
}

// The factor is split into halves once.
// ALL-LABEL: scale:
// M0: uxth
// M0: [[LOOP:\.L[0-9]+]]:
// M0: muls
uint32_t scale(uint32_t value, uint32_t factor) {
    while (value > 9) value = (uint64_t)value * factor >> 32;
    return value;
}

// A pointer's step stays below its load, so the loop has no copies.
// ALL-LABEL: running_sum:
// M7-NOT: {{[[:space:]]}}mov r
// M7: vldmia r{{[0-9]+}}!
// M7-NOT: {{[[:space:]]}}mov r
// M7: .size
void running_sum(const float *values, const int *count, char *results) {
    float sum = 0;
    for (int index = 0; index < *count; index++) results[index] = (int)(sum += values[index]);
}

// A table with a place for every value needs no test.
// ALL-LABEL: dispatch:
// ALL-NOT: cmp
// ALL: .size
void first(void), second(void), third(void), fourth(void), fifth(void), sixth(void);
void dispatch(unsigned word) {
    switch (word & 7) {
    case 0: return first();
    case 1: return second();
    case 2: return third();
    case 3: return fourth();
    case 4: return fifth();
    case 5: return sixth();
    }
}

// Patterns that compilers are known to make too large.
// RUN: %frontend-m0 -Oz %s -o %t.bc && thimble -Oz --verify -S %t.bc -o - | FileCheck %s --check-prefixes=CHECK,M0
// RUN: %frontend-m4 -Oz %s -o %t.bc && thimble -Oz --verify -S %t.bc -o - | FileCheck %s --check-prefixes=CHECK,M4
#include <stdint.h>

#define PERIPHERAL(offset) (*(volatile uint32_t *)(0x40021000 + (offset)))

// CHECK-LABEL: one_base:
// CHECK: ldr{{(.n)?}} [[BASE:r[0-7]]], .L
// CHECK-NOT: .L
// CHECK: str {{r[0-7]}}, [[[BASE]], #48]
void one_base(void) {
    PERIPHERAL(0) = 1;
    PERIPHERAL(48) = 7;
}

// CHECK-LABEL: subtract_256:
// M0-NEXT: subs r0, #255
// M0-NEXT: subs r0, r0, #1
int subtract_256(int x) {
    return x - 256;
}

// CHECK-LABEL: zero_or_16:
// CHECK-NEXT: rsbs
// CHECK-NEXT: adcs
// CHECK-NEXT: lsls r0, {{r[0-3]}}, #4
// CHECK-NEXT: bx lr
int zero_or_16(int x) {
    return x ? 0 : 16;
}

// CHECK-LABEL: count_down:
// CHECK: subs
// CHECK-NOT: cmp
// CHECK: b{{pl|mi}}
void expire(void);
void count_down(int *count) {
    if (--*count < 0) expire();
}

// CHECK-LABEL: times_31:
// CHECK-NOT: bl
// CHECK: bx lr
uint64_t times_31(uint64_t x) {
    return (x << 5) - x;
}

// CHECK-LABEL: sum:
// M0: ldm {{r[0-7]}}!, {r{{[0-7]}}}
// M4: ldr {{r[0-7]}}, [{{r[0-7]}}], #4
int sum(const int *next, const int *end) {
    int total = 0;
    while (next != end) total += *next++;
    return total;
}

// CHECK-LABEL: add_comparison:
// M0-NEXT: subs
// M0-NEXT: sbcs
// M0-NEXT: subs r0, r0,
// M0-NEXT: bx lr
unsigned add_comparison(unsigned total, unsigned x, unsigned y) {
    return total + (x < y);
}

// CHECK-LABEL: far_zeros:
// M4: strd [[ZERO:r[0-7]]], [[ZERO]], [r0, #160]
void far_zeros(int *words) {
    words[40] = words[41] = 0;
}

// CHECK-LABEL: just_below:
// M0-NEXT: subs r0, r0, #4
// M0-NEXT: ldr r0, [r0]
int just_below(const int *words) {
    return words[-1];
}

// The buffer would stay on the stack for as long as the loop runs.
// CHECK-LABEL: long_lived:
// CHECK-NOT: sp
// CHECK: bl start_up
void fill(char *);
static void start_up(void) {
    char buffer[600];
    fill(buffer);
}
void long_lived(void) {
    start_up();
    for (;;) expire();
}

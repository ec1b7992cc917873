// The instructions that common idioms become on Cortex-M4.
// RUN: %frontend-m4 -O2 %s -o %t.bc
// RUN: thimble --verify -O2 -S %t.bc -o - | FileCheck %s

#include <stdint.h>

// CHECK-LABEL: shifted_operand:
// CHECK: rsb r0, r1, r0, asr #3
int shifted_operand(int a, int b) {
    return (a >> 3) - b;
}

// CHECK-LABEL: inverse_immediate:
// CHECK: bic r0, r0, #4080
unsigned inverse_immediate(unsigned a) {
    return a & ~0xff0u;
}

// CHECK-LABEL: extract_field:
// CHECK: ubfx r0, r0, #5, #11
unsigned extract_field(unsigned a) {
    return a >> 5 & 0x7ff;
}

// CHECK-LABEL: insert_field:
// CHECK: bfi r0, r1, #8, #4
unsigned insert_field(unsigned a, unsigned b) {
    return (a & ~0xf00u) | (b & 15) << 8;
}

// CHECK-LABEL: saturate:
// CHECK: usat r0, #8, r0, asr #4
int saturate(int a) {
    return __builtin_elementwise_min(__builtin_elementwise_max(a >> 4, 0), 255);
}

// CHECK-LABEL: multiply_subtract:
// CHECK: mls r0, r1, r2, r0
int multiply_subtract(int a, int b, int c) {
    return a - b * c;
}

// CHECK-LABEL: accumulate:
// CHECK: smlal r0, r1, r{{[23]}}, r{{[23]}}
int64_t accumulate(int64_t sum, int a, int b) {
    return sum + (int64_t)a * b;
}

// CHECK-LABEL: carry_chain:
// CHECK: subs r0, r0, r2
// CHECK-NEXT: sbcs r1, r3
uint64_t carry_chain(uint64_t a, uint64_t b) {
    return a - b;
}

// CHECK-LABEL: adjusted_bound:
// CHECK: cmp{{.*}} r0, #4096
int adjusted_bound(int a, int b, int c) {
    return a < 4097 ? b : c;
}

// CHECK-LABEL: conditional_operation:
// CHECK: it
// CHECK-NEXT: eor{{gt|ge}} r0, {{.*}}r1
// CHECK-NEXT: bx lr
int conditional_operation(int a, int b, int c) {
    return c > 9 ? a ^ b : a;
}

// CHECK-LABEL: one_comparison:
// CHECK: cmp
// CHECK-NOT: cmp
// CHECK: bx lr
void one_comparison(int *out, int a, int b) {
    out[0] = a < b ? 3 : 9, out[1] = a < b ? a : 7;
}

// CHECK-LABEL: scaled_index:
// CHECK: ldrsh{{.*}} r0, [r0, r1, lsl #1]
int scaled_index(const short *table, int index) {
    return table[index];
}

// CHECK-LABEL: post_index:
// CHECK: ldrb r{{[0-9]+}}, [r{{[0-9]+}}], #1
__attribute__((minsize)) int post_index(const unsigned char **cursor) {
    int byte = **cursor;
    ++*cursor;
    return byte;
}

// CHECK-LABEL: peripheral:
// CHECK: str r0, {{\[}}[[BASE:r[0-9]+]], #20]
// CHECK-NEXT: str r1, {{\[}}[[BASE]], #24]
void peripheral(uint32_t a, uint32_t b) {
    *(volatile uint32_t *)0x40021014 = a, *(volatile uint32_t *)0x40021018 = b;
}

// CHECK-LABEL: far_fields:
// CHECK: add{{.*}} [[ANCHOR:r[0-9]+]], r0, #
// CHECK-COUNT-3: ldr{{.*}} {{\[}}[[ANCHOR]]
int far_fields(const int *fields) {
    return fields[2000] ^ fields[2010] ^ fields[2020];
}

// CHECK-LABEL: load_and_convert:
// CHECK: vldr
// CHECK-NEXT: vcvt.f32.s32
float load_and_convert(const int *number) {
    return (float)*number;
}

// CHECK-LABEL: fixed_point:
// CHECK: vcvt.s32.f32 s0, s0, #8
int fixed_point(float a) {
    return (int)(a * 256);
}

int callee(int);

// CHECK-LABEL: tail_call:
// CHECK-NOT: push
// CHECK: b{{.*}} callee
int tail_call(int a) {
    return callee(a + 1);
}

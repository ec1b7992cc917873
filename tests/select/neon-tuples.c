// Lists of registers, and lanes that must be in low registers, need no moves.
// RUN: %frontend-a9 -O2 %s -o %t.bc
// RUN: thimble --verify -S %t.bc -o - | \
// RUN:   FileCheck %s --implicit-check-not=vorr --implicit-check-not=vmov --implicit-check-not=vstr
#include <arm_neon.h>

// CHECK-LABEL: in_place:
// CHECK: vld4.8 {[[LOW:.*]]}, [{{.*}}]!
// CHECK: vst4.8 {[[LOW]]}, [{{.*}}]!
void in_place(uint8_t *to, const uint8_t *from, int count) {
    for (; count; count--, to += 64, from += 64) {
        uint8x16x4_t pixels = vld4q_u8(from);
        pixels.val[1] = vmlaq_u8(pixels.val[1], pixels.val[0], pixels.val[3]);
        vst4q_u8(to, pixels);
    }
}

// CHECK-LABEL: look_up:
// CHECK: vtbl.8
// CHECK: vtbx.8
void look_up(uint8_t *bytes, const uint8_t *tables, int count) {
    uint8x8x4_t first = vld4_u8(tables);
    uint8x16_t whole = vld1q_u8(tables + 32);
    uint8x8x2_t second = {{vget_low_u8(whole), vget_high_u8(whole)}};
    for (; count; count--, bytes += 8)
        vst1_u8(bytes, vtbx2_u8(vtbl4_u8(first, vld1_u8(bytes)), second, vld1_u8(bytes + 64)));
}

// CHECK-LABEL: lanes_in_a_loop:
// CHECK: vld3.16 {d{{[0-9]+}}[1]
void lanes_in_a_loop(uint16_t *to, const uint16_t *from, int count) {
    uint16x4x3_t rows = vld3_u16(from);
    do {
        rows = vld3_lane_u16(from + count, rows, 1);
        rows.val[2] = vadd_u16(rows.val[2], rows.val[0]);
    } while (--count);
    vst3_u16(to, rows);
}

// CHECK-LABEL: many_at_once:
// CHECK-COUNT-7: vld2.8
void many_at_once(uint8_t *to, const uint8_t *from) {
    uint8x8x2_t pairs[7];
    for (int index = 0; index < 7; index++) pairs[index] = vld2_u8(from + 16 * index);
    for (int index = 0; index < 7; index++) vst2_u8(to + 16 * index, pairs[6 - index]);
}

// CHECK-LABEL: by_lanes:
// CHECK: vmla.f32 q{{[0-9]+}}, q{{[0-9]+}}, d{{[0-9]+}}[1]
void by_lanes(float *to, const float *from) {
    float32x4_t factors = vld1q_f32(from), sum = vmulq_lane_f32(vld1q_f32(from + 4), vget_low_f32(factors), 0);
    vst1q_f32(to, vmlaq_lane_f32(sum, vld1q_f32(from + 8), vget_high_f32(factors), 1));
}

// A Cortex-A9 forwards the first product to the second.
// CHECK-LABEL: distributed:
// CHECK: vmul.i32
// CHECK-NEXT: vmla.i32
int32x4_t distributed(int32x4_t a, int32x4_t b, int32x4_t c) {
    return (a + b) * c;
}

// CHECK-LABEL: repeated:
// CHECK: vld1.32 {d0[], d1[]}
int32x4_t repeated(const int *from) {
    return vdupq_n_s32(*from);
}

// CHECK-LABEL: by_mask:
// CHECK: {{vbsl|vbit}}
void by_mask(uint32x4_t *items) {
    items[0] = (items[1] & items[2]) | (~items[1] & items[3]);
}

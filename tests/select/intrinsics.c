// The ACLE's intrinsics are one instruction each, in the source's order where that matters.
// RUN: %frontend-m4 -O2 %s -o - | thimble --verify -S - -o - | FileCheck %s

#include <arm_acle.h>

// CHECK-LABEL: exclusive:
// CHECK: dmb sy
// CHECK: ldrexb r{{[0-9]+}}, [r{{[0-9]+}}]
// CHECK: strexb
int exclusive(unsigned char *cell) {
    __dmb(15);
    return __builtin_arm_strex(__builtin_arm_ldrex(cell) + 1, cell);
}

// CHECK-LABEL: special:
// CHECK: msr basepri, r0
// CHECK: mrs r0, primask
unsigned special(unsigned level) {
    __arm_wsr("basepri", level);
    return __arm_rsr("primask");
}

// CHECK-LABEL: lanes:
// CHECK: usub8
// CHECK-NEXT: sel r0, r0, r1
unsigned lanes(unsigned a, unsigned b) {
    __usub8(a, b);
    return __sel(a, b);
}

// CHECK-LABEL: dual:
// CHECK: smlad r0, r0, r1, r2
// CHECK-NEXT: ssat r0, #16, r0
int dual(int a, int b, int sum) { return __ssat(__smlad(a, b, sum), 16); }

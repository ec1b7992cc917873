// A read of the status register sees the lane flags that the program set, so nothing is packed before it.
// RUN: %frontend-m4 -O2 %s -o %t.bc && thimble --verify -S %t.bc -o - | FileCheck %s --implicit-check-not=uadd8
#include <arm_acle.h>

// CHECK: usub8
// CHECK: mrs
unsigned flags_after_loop(unsigned left, unsigned right, char *restrict sums, const char *restrict bytes) {
    __usub8(left, right);
    for (int index = 0; index < 64; index++) sums[index] += bytes[index];
    return __arm_rsr("apsr");
}

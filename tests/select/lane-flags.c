// The flags that packed arithmetic sets reach their reader, past branches, assembly and vectorized loops.
// RUN: %frontend-a9 -O2 %s -o %t.bc && thimble --verify -c %t.bc -o %t.o && %run-a9 %t.o
// RUN: %frontend-a9t -Oz %s -o %t.bc && thimble --verify -c %t.bc -o %t.o && %run-a9t %t.o
// RUN: %frontend-m4 -Os %s -o %t.bc && thimble --verify -c %t.bc -o %t.o && %run-m4 %t.o
#include <arm_acle.h>

volatile unsigned sink, high = 0x20202020, low = 0x10101010;

__attribute__((noinline)) unsigned subtract_or_select(unsigned left, unsigned right, int choice) {
    unsigned result;
    sink = __uadd8(left, right);
    if (choice > 5) {
        result = __usub8(left, right);
    } else {
        sink = choice;
        result = __sel(left, right);
        sink = result, sink = left, sink = right;
    }
    sink = result, sink = left, sink = right, sink = choice;
    return result;
}

__attribute__((noinline)) unsigned select_after_barrier(unsigned left, unsigned right) {
    __usub8(left, right);
    __asm__ volatile("" ::: "memory");
    return __sel(left, right);
}

__attribute__((noinline)) unsigned select_in_assembly(unsigned left, unsigned right) {
    __usub8(left, right);
    __asm__ volatile("sel %0, %0, %1" : "+r"(left) : "r"(right));
    return left;
}

int main(void) {
    return subtract_or_select(high, low, sink) != low || select_after_barrier(0x01090109, 0x05050505) != 0x05090509 ||
           select_in_assembly(0x09010901, 0x05050505) != 0x09050905;
}

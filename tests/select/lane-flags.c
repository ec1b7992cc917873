// The flags that `sel` reads outlast a compare, so packed arithmetic from the other way may not rise above the branch.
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

int main(void) {
    return subtract_or_select(high, low, sink) != low;
}

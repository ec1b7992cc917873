// An assignment whose block is bypassed leaves its variable unknown, and not with the value from before.
// RUN: %frontend-a9t -O2 -g %s -o %t.bc && thimble %t.bc -o %t.o && arm-linux-gnueabihf-gcc -static %t.o -o %t
// RUN: %gdb %t 'break observe' continue up 'print state' | FileCheck %s
// CHECK: $1 = <optimized out>

volatile int sink;

__attribute__((noinline)) void observe(int value) {
    sink = value;
}

int main(int count, char **arguments) {
    int state = 1;
    if (count > 0) state = 2;
    observe(count);
    return 0;
}

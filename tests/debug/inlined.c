// What is assigned just before an inlined call has its value within the call.
// RUN: %frontend-a9t -O2 -g %s -o %t.bc && thimble %t.bc -o %t.o && arm-linux-gnueabihf-gcc -static %t.o -o %t
// RUN: %gdb %t 'break observe' continue 'up 2' 'print outer' | FileCheck %s
// CHECK: $1 = 6

volatile int sink;

__attribute__((noinline)) void observe(int value) {
    sink = value;
}

static void inner(int value) {
    observe(value);
    sink = value;
}

static void wrapper(int outer) {
    inner(outer);
}

int main(int count, char **arguments) {
    wrapper(count + 5);
    return 0;
}

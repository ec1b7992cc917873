// In each copy of an unrolled loop's body, the variables have that iteration's values.
// RUN: %frontend-a9t -O2 -g %s -o %t.bc && thimble %t.bc -o %t.o && arm-linux-gnueabihf-gcc -static %t.o -o %t
// RUN: %gdb %t 'break observe' continue continue continue up 'print index' 'print offset' \
// RUN:   | FileCheck %s
// CHECK: $1 = 2
// CHECK-NEXT: $2 = 20

volatile int sink;

__attribute__((noinline)) void observe(int value) {
    sink = value;
}

int main(void) {
#pragma clang loop unroll(full)
    for (int index = 0; index < 4; index++) {
        int offset = index * 10;
        observe(offset + sink);
    }
    return 0;
}

// Variables whose values a pass replaces show the truth: a counter after strength reduction, a parameter after tail
// recursion has become a loop, and a pointer in whose place its target is passed.
// RUN: %frontend-a9t -O2 -g %s -o %t.bc && thimble %t.bc -o %t.o && arm-linux-gnueabihf-gcc -static %t.o -o %t
// RUN: %gdb %t 'break observe' continue continue continue up 'print index' 'continue 98' continue up 'print depth' \
// RUN:   'continue 2' up 'print pointer' | FileCheck %s
// CHECK: $1 = 2
// CHECK: $2 = 2
// CHECK: $3 = <optimized out>

volatile int sink;

__attribute__((noinline, weak)) void observe(int value) {
    sink = value;
}

__attribute__((noinline)) void count(void) {
    for (int index = 0; index < 100; index++) observe(7);
}

__attribute__((noinline)) void descend(int depth) {
    if (!depth) return;
    observe(depth);
    descend(depth - 1);
}

__attribute__((noinline)) static int promoted(const int *pointer) {
    int value = *pointer;
    observe(value);
    return value;
}

int main(int arguments, char **words) {
    count();
    descend(arguments + 2);
    return promoted(&arguments) != 1;
}

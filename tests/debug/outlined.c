// A backtrace is whole at every instruction, also within and below outlined code and under changed conventions.
// RUN: %frontend-a9t -Oz -g %s -o %t.bc && thimble %t.bc -o %t.o && arm-linux-gnueabihf-gcc -static %t.o -o %t
// RUN: %gdb %t 'break first' continue 'source %S/Inputs/step.gdb' | sort -u | FileCheck %s --implicit-check-not=broken
// CHECK-DAG: whole: observe outlined second main
// CHECK-DAG: whole: outlined second main
// CHECK-DAG: whole: outlined main

volatile int sinks[8];

__attribute__((noinline, weak)) void observe(int value) {
    sinks[0] = value;
}

#define FUNCTION(name, number)                                                                                         \
    __attribute__((noinline)) static int name(int kept) {                                                              \
        volatile int local = number;                                                                                   \
        observe(1000), observe(2000), observe(3000), observe(4000);                                                    \
        observe(number);                                                                                               \
        sinks[number] = number;                                                                                        \
        return ((sinks[1] * 77 + kept) ^ (sinks[2] >> 3)) * sinks[3] - local;                                          \
    }

FUNCTION(first, 4)
FUNCTION(second, 5)
FUNCTION(third, 6)

int main(int count, char **arguments) {
    sinks[1] = first(count);
    sinks[2] = second(count);
    sinks[3] = third(count);
    observe(-1);
    return 0;
}

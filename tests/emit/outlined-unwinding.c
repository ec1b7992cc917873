// A backtrace from a fault in an outlined leaf can go on to its caller.
// RUN: %frontend-a9t -Oz -funwind-tables %s -o %t.bc && thimble -Oz -S %t.bc -o - | FileCheck %s

// CHECK: {{^}}outlined.0:
// CHECK-NOT: .cantunwind
// CHECK: bx lr
// CHECK-NOT: .cantunwind
// CHECK: .fnend
volatile int result;
void note(int);

#define MEASURE(name, number)                                                                                          \
    int name(const int *terms) {                                                                                       \
        note(number);                                                                                                  \
        result = terms[0] * terms[1] + (terms[2] ^ terms[3]) - terms[4] * 9;                                           \
        note(number + 1);                                                                                              \
        return number;                                                                                                 \
    }

MEASURE(first, 10)
MEASURE(second, 20)
MEASURE(third, 30)
MEASURE(fourth, 40)

// An outlined run that makes calls has a frame, so it must not read or switch the stack pointer by another name.
// RUN: %frontend-m4 -Oz %s -o %t.bc && thimble -Oz --verify -S %t.bc -o - | FileCheck %s

// CHECK-COUNT-3: mrs {{r[0-9]+}}, msp

void prepare(int), note(unsigned), finish(int);

#define TASK(number)                                                                                                   \
    int task##number(int x) {                                                                                          \
        prepare(number);                                                                                               \
        note(__builtin_arm_rsr("msp"));                                                                                \
        prepare(7);                                                                                                    \
        finish(9);                                                                                                     \
        return x * number;                                                                                             \
    }

TASK(3)
TASK(5)
TASK(6)

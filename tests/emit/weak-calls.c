// A linker turns a call of an undefined weak function into nothing, but not a jump, so none may become a tail call.
// RUN: %frontend-m3 -Oz %s -o %t.bc && thimble --verify -Oz -S %t.bc -o - | FileCheck %s
// RUN: thimble -Oz %t.bc -o %t.o && %run-m3 %t.o
// CHECK-NOT: {{b(\.w)?[[:space:]]hook}}
__attribute__((weak)) void hook(int, int, int);

#define CALLER(number)                                                                                                 \
    __attribute__((noinline)) int call##number(int value) {                                                            \
        hook(1111, 2222, 3333);                                                                                        \
        return value + number;                                                                                         \
    }

CALLER(1)
CALLER(2)
CALLER(3)
CALLER(4)

__attribute__((noinline)) void call_last(void) {
    hook(0, 0, 0);
}

int main(void) {
    call_last();
    return call1(call2(call3(call4(0)))) != 10;
}

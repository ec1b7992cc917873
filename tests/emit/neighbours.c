// Small variables share one address, unless each has a section of its own or a shared library exports it.
// RUN: %frontend-m4 -Oz %s -o %t.bc
// RUN: thimble -Oz -S %t.bc -o - | FileCheck %s
// RUN: thimble -Oz -S -fdata-sections %t.bc -o - | FileCheck %s --check-prefix=APART
// RUN: thimble -Oz -S -fPIC %t.bc -o - | FileCheck %s --check-prefix=APART
// RUN: thimble -Oz -c %t.bc -o %t.o && %run-m4 %t.o

int count, total, seed = 5, step = 7;
char flag;
short half;
__attribute__((weak)) int replaceable;

// CHECK-LABEL: {{^}}update:
// CHECK: ldr.n [[BASE:r[0-9]]], .L
// CHECK-NOT: .L
// CHECK: bx lr
// APART: .long half
__attribute__((noinline)) void update(int amount) {
    count++;
    total += amount;
    flag = 1;
    half = 2;
}

static int read_through(const volatile int *pointer) {
    return *pointer;
}

int main(void) {
    int *volatile pointers[] = {&count, &total, &step, &replaceable};
    update(seed + step);
    replaceable = step = 3;
    return !(read_through(pointers[0]) == 1 && read_through(pointers[1]) == 12 && read_through(pointers[2]) == 3 &&
             read_through(pointers[3]) == 3 && flag == 1 && half == 2);
}

// RUN: %frontend-m4 -O2 %s -o %t.bc
// RUN: thimble -O2 --verify --emit-llvm %t.bc -o - | FileCheck %s
// RUN: thimble -O2 --verify -c %t.bc -o %t.o && %run-m4 %t.o
// RUN: %frontend-m4 -O2 -fno-builtin %s -o %t.bc
// RUN: thimble -O2 --emit-llvm %t.bc -o - | FileCheck %s --check-prefix=FREESTANDING
#include <string.h>

int shared;
int *volatile leaked;

// CHECK-DAG: define {{.*}} @read_first(i32 %
__attribute__((noinline)) static int read_first(const int *number) {
    return shared += *number;
}

// CHECK-DAG: define {{.*}} @read_after_write(ptr
__attribute__((noinline)) static int read_after_write(const int *number) {
    *leaked = 9;
    return *number;
}

// CHECK-DAG: define {{.*}} @bump_through(ptr
__attribute__((noinline)) static void bump_through(int *const *pointer) {
    ++**pointer;
}

// CHECK-DAG: declare {{.*}} @strlen(ptr {{.*}}captures(none)
// FREESTANDING: declare {{.*}} @strlen(ptr noundef)
int main(int count, char **words) {
    int one = 1, two = 2, changing = 3;
    leaked = &changing;
    if (count == 1000) return (int)strlen(words[0]);
    int *first = &one, *second = &two;
    bump_through(&first);
    bump_through(&second);
    return !(read_first(&one) == 2 && read_first(&two) == 5 && read_after_write(&changing) == 9);
}

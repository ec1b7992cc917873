// A whole program keeps the routines that compiled code may call, and no other reserved name. A variable that nothing
// writes becomes constant, also in bitcode, where all symbols share one pool of constants.
// RUN: %frontend-m0 -Oz %s -o %t.bc && thimble -Oz --whole-program --keep=main %t.bc -o %t.o
// RUN: llvm-nm %t.o | FileCheck %s --implicit-check-not=__helper
// CHECK-DAG: T __aeabi_idiv0
// CHECK-DAG: T __clzsi2
// CHECK-DAG: T __fixsfsi
// CHECK-DAG: r table
int __aeabi_idiv0(int result) {
    return result;
}

int __clzsi2(unsigned value) {
    return value ? 0 : 32;
}

int __fixsfsi(float value) {
    return 1;
}

int __helper(int value) {
    return 2 * value;
}

int table[] = {3, 1, 4, 1, 5, 9, 2, 6};

int main(int count, char **arguments) {
    return table[count];
}

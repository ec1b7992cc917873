// At -Oz a much-called function is reached through a register that nothing else needs.
// RUN: %frontend-m0 -Oz %s -o %t.bc && thimble -Oz --verify --disable=outline -S %t.bc -o - | FileCheck %s
// RUN: thimble -Oz --verify %t.bc -o %t.o && %run-m0 %t.o
// RUN: thimble -Oz -fPIC --disable=outline -S %t.bc -o - | FileCheck %s --check-prefix=DIRECT
// CHECK-LABEL: polynomial:
// CHECK-COUNT-12: blx r{{[4-9]}}
// DIRECT-NOT: blx
__attribute__((noinline)) float polynomial(float x) {
    return 2 + x * (3 + x * (5 + x * (7 + x * (11 + x * (13 + x * (17 + x * 19))))));
}

int main(void) {
    volatile float two = 2;
    return polynomial(two) != 4196;
}

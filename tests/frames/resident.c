// A pointer that goes from call to call stays in r5, and exported functions still follow AAPCS.
// RUN: %frontend-m4 -Oz %s -o %t.bc && thimble --verify -Oz -S %t.bc -o %t.s
// RUN: FileCheck %s < %t.s && FileCheck %s --check-prefix=STUB < %t.s
// RUN: thimble -Oz -ffunction-sections -S %t.bc -o - | not grep -E "section.*([.]resident|unique)"
// RUN: thimble --verify -Oz %t.bc -o %t.o && %run-m4 %t.o %S/Inputs/resident-main.c
// RUN: %frontend-m0 -Oz %s -o %t.bc && thimble --verify -Oz %t.bc -o %t.o && %run-m0 %t.o %S/Inputs/resident-main.c
// RUN: %frontend-a9 -O2 %s -o %t.bc && thimble --verify %t.bc -o %t.o && %run-a9 %t.o %S/Inputs/resident-main.c

void note(unsigned *state, unsigned value);

__attribute__((noinline)) static void mix(unsigned *state, unsigned value) {
    note(state, value);
    note(state, value + 1);
}

// STUB-LABEL: {{^}}exported:
// STUB:       mov r5, r0
// STUB:       bl exported.resident
void exported(unsigned *state, unsigned value) {
    mix(state, value * value);
    mix(state, *state >> 3);
    mix(state, *state ^ value);
}

// CHECK-LABEL: {{^}}many:
// CHECK:       mov r5, r0
// CHECK-NOT:   r5
// CHECK:       pop
unsigned many(unsigned *state) {
    exported(state, 1), exported(state, 2), exported(state, 3), exported(state, 4), exported(state, 5);
    exported(state, 6), exported(state, 7), exported(state, 8), exported(state, 9), exported(state, 10);
    exported(state, 11), exported(state, 12);
    return 0;
}

// Two values need the register in turn, and the last call is no tail call.
void alternate(unsigned *first, unsigned *second) {
    exported(first, 1), exported(second, 2), exported(first, 3);
}

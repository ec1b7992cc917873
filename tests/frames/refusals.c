// RUN: %frontend-m4 -O2 -DPOINTER %s -o %t.bc && not thimble %t.bc -o %t.o 2>&1 | FileCheck %s --check-prefix=POINTER
// RUN: %frontend-m0 -O2 -DCROWDED %s -o %t.bc && not thimble %t.bc -o %t.o 2>&1 | FileCheck %s --check-prefix=CROWDED
// RUN: %frontend-m4 -O2 -DHUGE %s -o %t.bc && not thimble %t.bc -o %t.o 2>&1 | FileCheck %s --check-prefix=HUGE

void take(void *, void *);

#ifdef POINTER
// POINTER: error: {{.*}}inline assembly changes r7, which this function needs
void clobbers_frame_pointer(int size) {
    char buffer[size];
    __asm__ volatile("" : : "r"(buffer) : "r7");
}
#endif

#ifdef CROWDED
// CROWDED: error: {{.*}}needs more registers than are available
void nine_low_registers(volatile int *p) {
    __asm__ volatile("" : : "l"(*p), "l"(*p), "l"(*p), "l"(*p), "l"(*p), "l"(*p), "l"(*p), "l"(*p), "l"(*p));
}
#endif

#ifdef HUGE
// HUGE: error: {{.*}}the limit is 2 GiB
void two_large_arrays(void) {
    char first[0x50000000], second[0x50000000];
    take(first, second);
}
#endif

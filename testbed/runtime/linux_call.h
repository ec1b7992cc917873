// A system call of Linux, from a program with any C library.
#pragma once

static inline int linux_call(int number, int first, const void *second, int third, int fourth) {
    register int r0 __asm__("r0") = first;
    register const void *r1 __asm__("r1") = second;
    register int r2 __asm__("r2") = third;
    register int r3 __asm__("r3") = fourth;
    register int r7 __asm__("r7") = number;
    __asm__ volatile("svc 0" : "+r"(r0) : "r"(r1), "r"(r2), "r"(r3), "r"(r7) : "memory");
    return r0;
}

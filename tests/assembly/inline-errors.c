// An error in inline assembly names the function and the line of the statement's text.
// RUN: not %cc-m4 -O2 -DTEXT='"addd %0, #1"' -c %s -o %t.o 2>&1 | FileCheck %s --check-prefix=UNKNOWN
// RUN: not %cc-m4 -O2 -DTEXT='"cbz %0, far"' -c %s -o %t.o 2>&1 | FileCheck %s --check-prefix=LATE

// UNKNOWN: <assembly in step>:2:1: error: unknown instruction 'addd', in 'addd r0, #1'
// LATE: <assembly in step>:2:1: error: 'far' must be defined in this section
int step(int value) {
    __asm__ volatile("nop\n nop\n nop");
    __asm__ volatile("nop\n" TEXT : "+r"(value));
    return value;
}

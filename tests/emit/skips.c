// A repeated run is outlined with the short branches in it, in objects and in text.
// RUN: %frontend-m0 -Oz %s -o %t.bc && thimble -Oz --verify -S %t.bc -o %t.s && FileCheck %s < %t.s
// RUN: %gcc-m0 -c %t.s -o %t.o && %run-m0 %t.o
// RUN: thimble -Oz %t.bc -o %t.o && %run-m0 %t.o
// CHECK-LABEL: {{^}}outlined.0:
// CHECK: b{{lt|le|gt|ge}}{{(.n)?}} [[AFTER:.L[0-9]+]]
// CHECK-NEXT: movs {{r[0-7]}}, #100
// CHECK-NEXT: [[AFTER]]:
volatile int level;
int putchar(int);

#define LIMIT(step)                                                                                                    \
    {                                                                                                                  \
        int next = level * 3 + 1;                                                                                      \
        level = next > 100 ? 100 : next;                                                                               \
        if (level != (step)) return 1;                                                                                 \
    }

int main(void) {
    putchar(10); // a function that saves lr can call outlined code
    LIMIT(1) LIMIT(4) LIMIT(13) LIMIT(40) LIMIT(100) LIMIT(100)
    return 0;
}

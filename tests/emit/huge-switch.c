// The cases span more than `tbh` reaches, and more than a Thumb-1 branch does.
// RUN: %frontend-m4 -O2 %s -o - | thimble --verify - -o %t.o && %run-m4 %t.o
// RUN: %frontend-m0 -O2 %s -o - | thimble --verify - -o %t.o && %run-m0 %t.o

#define CASE(n)                                             \
    case n:                                                 \
        __asm__ volatile(".rept 9000\nnop\n.endr @ " #n);   \
        return kept + (n) * 123457;
#define FOUR(n) CASE(n) CASE(n + 1) CASE(n + 2) CASE(n + 3)

__attribute__((noinline)) int choose(int which, int kept) {
    switch (which) { FOUR(0) FOUR(4) FOUR(8) FOUR(12) }
    return -1;
}

int main(void) {
    for (volatile int which = 0; which < 16; which++)
        if (choose(which, 5) != 5 + which * 123457) return 1;
    return choose(16, 5) != -1;
}

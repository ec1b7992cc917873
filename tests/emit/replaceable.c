// The address of a function is that of the definition that the linker, or a resolver, chooses.
// RUN: %frontend-a9 -O2 -DSTRONG %s -o %t.strong.bc && thimble %t.strong.bc -o %t.strong.o
// RUN: %frontend-a9 -O2 -fPIC %s -o %t.bc && thimble --verify %t.bc -o %t.o && %run-a9 %t.o %t.strong.o
// RUN: thimble -S %t.bc -o %t.s && thimble as %t.s -o %t.o && %run-a9 %t.o %t.strong.o
#ifdef STRONG
int hidden(void) {
    return 2;
}

int weakened(void) {
    return 2;
}
#else
typedef int Function(void);

__attribute__((weak, visibility("hidden"))) int hidden(void) {
    return 1;
}

static Function own __attribute__((alias("hidden")));

__asm__(".weak weakened");
int weakened(void) {
    return 1;
}

static int chosen(void) {
    return 3;
}

static Function *resolve(void) {
    return chosen;
}

__attribute__((visibility("hidden"))) Function indirect __attribute__((ifunc("resolve")));

static int call(Function *volatile function) {
    return function();
}

Function *volatile own_address = own;

int main(void) {
    // Inline assembly sends the whole function through the assembler.
    __asm__ volatile("nop");
    return call(hidden) != 2 || call(weakened) != 2 || call(indirect) != 3 || own_address() != 1;
}
#endif

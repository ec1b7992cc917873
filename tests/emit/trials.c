// Trial compilations stay out of dumps, and give the inliner real sizes.
// RUN: %frontend-m0 -Oz %s -o %t.bc && thimble -Oz --verify -j1 %t.bc -o %t.o
// RUN: thimble -Oz --print-after=narrow %t.bc -o %t.dumped.o 2>&1 | FileCheck %s --check-prefix=DUMP
// RUN: cmp %t.o %t.dumped.o
// DUMP-COUNT-4: ; after narrow
// DUMP-NOT: ; after narrow

// A load of four bytes looks like one instruction, and takes ten on Thumb-1.
// RUN: thimble -Oz --disable=outline -S %t.bc -o - | FileCheck %s --check-prefix=MEASURED
// RUN: thimble -Oz --disable=outline,measured-callees -S %t.bc -o - | FileCheck %s --check-prefix=ESTIMATED
// MEASURED-COUNT-3: bl read_word
// ESTIMATED-NOT: read_word
static unsigned read_word(const char *bytes) {
    unsigned word;
    __builtin_memcpy(&word, bytes, sizeof word);
    return word;
}

unsigned mix(const char *first, const char *second, const char *third) {
    return read_word(first) * read_word(second) ^ read_word(third);
}

// By itself this cannot be compiled, so measuring it must not fail.
static void wait(int cycles) {
    __asm__ volatile("movs r0, %0" : : "i"(cycles) : "r0", "cc");
}

void wait_twice(void) {
    wait(1);
    wait(2);
}

int length(const char *text) {
    int count = 0;
    while (text[count]) count++;
    return count;
}

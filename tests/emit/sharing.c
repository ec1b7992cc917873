// Code that functions share at -Oz: outlined runs, folded bodies, literals and short tail calls.
//
// RUN: %frontend-m4 -Oz %s -o %t.bc && thimble -Oz --verify %t.bc -o %t.o && %run-m4 %t.o
// RUN: thimble -Oz -S %t.bc -o %t.s
// RUN: FileCheck %s --check-prefix=OUTLINED < %t.s
// RUN: FileCheck %s --check-prefix=FOLDED < %t.s
// RUN: FileCheck %s --check-prefix=NAMED < %t.s
// RUN: FileCheck %s --check-prefix=LITERAL < %t.s
// RUN: llvm-objdump -d %t.o | FileCheck %s --check-prefix=TAIL
// RUN: thimble -Oz -j1 %t.bc -o %t.1.o && thimble -Oz -j4 %t.bc -o %t.4.o && cmp %t.1.o %t.4.o
// RUN: thimble -Oz -ffunction-sections %t.bc -o %t.o && %run-m4 %t.o
// RUN: %frontend-m0 -Oz %s -o %t.bc && thimble -Oz --verify %t.bc -o %t.o && %run-m0 %t.o
// RUN: llvm-objdump -d %t.o | FileCheck %s --check-prefix=TAIL
// RUN: %frontend-a9 -Oz %s -o %t.bc && thimble -Oz --verify %t.bc -o %t.o && %run-a9 %t.o

#define NOINLINE __attribute__((noinline))

volatile unsigned cells[8];

__attribute__((weak)) void touch(unsigned *place) {
    *place += 1;
}

__attribute__((weak)) unsigned fifth(unsigned a, unsigned b, unsigned c, unsigned d, unsigned e) {
    return a + b + c + d + 16 * e;
}

#define RUN_OF_CODE(p) (p[0] += 1, p[1] += 2, p[2] += 3, p[3] += 4, p[4] += 5)

// OUTLINED-LABEL: {{^}}caller1:
// OUTLINED: bl outlined.
#define CALLER(n)                                                                                                      \
    NOINLINE unsigned caller##n(volatile unsigned *p) {                                                                \
        unsigned local = n;                                                                                            \
        RUN_OF_CODE(p);                                                                                                \
        touch(&local);                                                                                                 \
        touch(&local);                                                                                                 \
        touch(&local);                                                                                                 \
        return fifth(1, 2, 3, 4, local) + fifth(5, 6, 7, 8, local) + n;                                                \
    }
CALLER(1)
CALLER(2)
CALLER(3)

// lr holds the return address here, so no call may replace the run.
NOINLINE unsigned leaf(volatile unsigned *p) {
    RUN_OF_CODE(p);
    return 9;
}

// NAMED-LABEL: {{^}}in_ram:
// NAMED-NOT: outlined
// NAMED: .size in_ram
NOINLINE __attribute__((section(".text.ram"))) unsigned in_ram(volatile unsigned *p) {
    unsigned local = 1;
    RUN_OF_CODE(p);
    touch(&local);
    return local;
}

// FOLDED: .set twin2, {{twin1|public1}}
#define TWIN(linkage, name)                                                                                            \
    linkage NOINLINE unsigned name(unsigned x) {                                                                       \
        return (x * 77 + cells[6]) ^ (x >> 3);                                                                         \
    }
TWIN(static, twin1)
TWIN(static, twin2)
// These may share a body, but not an address.
TWIN(, public1)
TWIN(, public2)

// LITERAL: .long 305419896
// LITERAL-NOT: .long 305419896
NOINLINE unsigned plus(unsigned x) {
    return x + 0x12345678;
}
NOINLINE unsigned times(unsigned x) {
    return x * 0x12345678;
}

// A function runs on into its tail callee.
// TAIL-LABEL: <wrapper>:
// TAIL-NEXT: adds
// TAIL-EMPTY:
// TAIL-NEXT: <times>:
NOINLINE unsigned wrapper(unsigned x) {
    return times(x + 1);
}

int main(void) {
    if (caller1(cells) != 37 + 32 * 4 || caller2(cells) != 38 + 32 * 5 || caller3(cells) != 39 + 32 * 6) return 1;
    if (leaf(cells) != 9 || in_ram(cells) != 2 || cells[0] != 5 || cells[4] != 25) return 2;
    unsigned (*volatile first)(unsigned) = public1, (*volatile second)(unsigned) = public2;
    if (first == second || first(8) != 617 || second(8) != 617) return 3;
    if (twin1(cells[0]) != 385 || twin2(cells[1]) != 771) return 4;
    return plus(cells[7]) != wrapper(cells[7]);
}

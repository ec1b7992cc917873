// Branches, tables and literals at every distance, up to beyond the reach of each form. The text must assemble to the
// bytes of the object.
//
// DEFINE: %{core} = unused
// DEFINE: %{run} = unused
// DEFINE: %{check} = %{core} %s -o %t.bc && thimble %t.bc -o %t.o && %{run} %t.o && \
// DEFINE:     thimble -S %t.bc -o %t.s && thimble as %t.s -o %t.s.o && \
// DEFINE:     llvm-objdump -sr -j .text -j .text.execute_only %t.o | tail -n +3 > %t.1 && \
// DEFINE:     llvm-objdump -sr -j .text -j .text.execute_only %t.s.o | tail -n +3 | diff %t.1 -
//
// REDEFINE: %{core} = %frontend-m0 -O2
// REDEFINE: %{run} = %run-m0
// RUN: %{check}
// REDEFINE: %{core} = %frontend-m0 -O2 -mexecute-only -DEXECUTE_ONLY
// RUN: %{check}
// REDEFINE: %{core} = %frontend-m4 -Oz
// REDEFINE: %{run} = %run-m4
// RUN: %{check}
// REDEFINE: %{core} = %frontend-m4 -O2 -mexecute-only -DEXECUTE_ONLY
// RUN: %{check}
// REDEFINE: %{core} = %frontend-a9 -O2
// REDEFINE: %{run} = %run-a9
// RUN: %{check}

#define NOINLINE __attribute__((noinline))
#define X4(step, n) step(n) step(n + 1) step(n + 2) step(n + 3)
#define X16(step, n) X4(step, n) X4(step, n + 4) X4(step, n + 8) X4(step, n + 12)
#define X64(step, n) X16(step, n) X16(step, n + 16) X16(step, n + 32) X16(step, n + 48)
#define X256(step, n) X64(step, n) X64(step, n + 64) X64(step, n + 128) X64(step, n + 192)
#define X512(step, n) X256(step, n) X256(step, n + 256)

volatile unsigned sum;
volatile float total;

// Each step has a literal of its own, so nothing can be merged or outlined.
#define LITERAL(n) (0x9e3779b1u * (unsigned)(n) + 0x12345)
#define ADD(n) sum += LITERAL(n);
#define ADD_FLOAT(n) total += (float)(n) + 0.125f;

static NOINLINE unsigned expected(unsigned first, unsigned count) {
    unsigned result = 0;
    for (volatile unsigned n = first; n < first + count; n++) result += LITERAL(n);
    return result;
}

#define SKIP(name, repeat)                                                                                             \
    NOINLINE void name(int rounds) {                                                                                   \
        for (sum = 0; rounds; rounds--) {                                                                              \
            repeat(ADD, 0)                                                                                             \
        }                                                                                                              \
    }
SKIP(skip4, X4)
SKIP(skip16, X16)
SKIP(skip64, X64)
SKIP(skip512, X512)

NOINLINE void floats(void){X256(ADD_FLOAT, 0)}

// The table has targets behind it and far ahead, and `kept` must survive the jump.
NOINLINE unsigned choose(unsigned which, unsigned kept) {
    sum = 0;
again:
    sum += 1;
    switch (which++) {
    case 0: X4(ADD, 0) break;
    case 1: X64(ADD, 100) break;
    case 2: goto again;
    case 3: X256(ADD, 200) break;
    case 4: X16(ADD, 500) break;
    case 5: X256(ADD, 600) break;
    case 6: X4(ADD, 900) break;
    }
    return sum + which + kept;
}

// Assembly whose size only its expansion tells. A halfword table cannot reach past it, and on Thumb-1 the leaf
// function has not saved lr.
#define FILL(bytes) __asm__ volatile(".rept " #bytes " / 4\n nop\n nop\n .endr")
#ifndef EXECUTE_ONLY
NOINLINE unsigned beyond(unsigned which) {
    switch (which) {
    case 0: FILL(70000); return 0x12345678;
    case 1: FILL(70004); return 0x23456789;
    case 2: FILL(4); return 0x3456789a;
    case 3: FILL(8); return 0x456789ab;
    case 4: FILL(12); return 0x56789abc;
    }
    return 7;
}
#endif

int main(void) {
    void (*const skips[])(int) = {skip4, skip16, skip64, skip512};
    static const unsigned counts[] = {4, 16, 64, 512};
    for (int index = 0; index < 4; index++)
        for (int rounds = 0; rounds < 3; rounds++) {
            skips[index](rounds);
            if (sum != rounds * expected(0, counts[index])) return 1;
        }
    floats();
    if (total != 255 * 128 + 32) return 2;

    static const unsigned cases[][2] = {{0, 4},    {100, 64},  {200, 256}, {200, 256},
                                        {500, 16}, {600, 256}, {900, 4},   {0, 0}};
    for (unsigned which = 0; which < 8; which++)
        if (choose(which, 1000) != expected(cases[which][0], cases[which][1]) + which + 1002 + 2 * (which == 2))
            return 3;
#ifndef EXECUTE_ONLY
    for (volatile unsigned which = 0; which < 6; which++)
        if (beyond(which) != (which < 5 ? 0x12345678 + 0x11111111 * which : 7)) return 4;
#endif
    return 0;
}

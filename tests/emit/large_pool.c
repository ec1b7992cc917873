// A pool in the path of control stays small enough for a short branch to reach over it, whatever its loads reach.
// RUN: %frontend-m4 -Oz %s -o %t.bc && thimble -Oz %t.bc -o %t.o && thimble -Oz -S %t.bc -o - | FileCheck %s
// CHECK: adr.w r8
// CHECK: b{{(.n)?}} .L
// CHECK: pool soon: 0000
// CHECK: adr.w r8
#define ONE(digits)                                                                                                    \
    {                                                                                                                  \
        register const char *text __asm__("r8") = "this text is long enough to fill a pool soon: " digits;             \
        __asm__ volatile("" : : "r"(text));                                                                            \
    }
#define FOUR(digits) ONE(digits "0") ONE(digits "1") ONE(digits "2") ONE(digits "3")
#define SIXTEEN(digits) FOUR(digits "0") FOUR(digits "1") FOUR(digits "2") FOUR(digits "3")
#define SIXTY_FOUR(digits) SIXTEEN(digits "0") SIXTEEN(digits "1") SIXTEEN(digits "2") SIXTEEN(digits "3")

void name_many(void) {
    SIXTY_FOUR("0") SIXTY_FOUR("1")
}

// The setjmp and longjmp of Debian's newlib lose d8 to d15, which calls must keep.
#include "jumps.h"

#ifdef __ARM_FP
__attribute__((naked)) int setjmp(jmp_buf) {
    asm("mov r12, sp\n stm r0!, {r4-r12, lr}\n vstm r0, {d8-d15}\n mov r0, #0\n bx lr");
}

__attribute__((naked)) void longjmp(jmp_buf, int) {
    asm("ldm r0!, {r4-r12, lr}\n vldm r0, {d8-d15}\n mov sp, r12\n mov r0, r1\n bx lr");
}
#endif

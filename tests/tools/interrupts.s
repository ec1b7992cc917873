@ A word that is left below sp for one instruction survives an ordinary run, but not one with interrupts.
@ RUN: %gcc-m4 -c %s -Wa,--defsym,PLACE=-4 -o %t.below.o
@ RUN: %run-m4 %t.below.o
@ RUN: not %run-m4 --interrupts 1 %t.below.o
@ RUN: %gcc-a9t -c %s -Wa,--defsym,PLACE=-252 -o %t.linux.o
@ RUN: not %run-a9t --interrupts 1 %t.linux.o
@ RUN: %gcc-m4 -c %s -Wa,--defsym,PLACE=0 -o %t.above.o
@ RUN: %run-m4 --interrupts 1 %t.above.o
    .syntax unified
    .globl main
    .thumb_func
main:
    sub sp, #8
    movs r0, #0
    str r0, [sp, #PLACE]
    ldr r0, [sp, #PLACE]
    add sp, #8
    bx lr

@ Stack depths from hand-written code with each way to make a frame, to call and to return.
@ RUN: %gcc-m4 -c %s -o %t.o && arm-none-eabi-ld -e leaf %t.o -o %t
@ RUN: thimble report %t --entry=$(sed -n 's/^function //p' %s | paste -sd,) | FileCheck %s
    .syntax unified
    .macro function name
    .thumb_func
    .globl \name
\name:
    .endm

@ CHECK: {{ }}8  leaf (8){{$}}
function leaf
    push {r4, lr}
    pop {r4, pc}

@ CHECK-NEXT: {{ }}44  floats (36) > leaf (8){{$}}
function floats
    str lr, [sp, #-4]!
    vpush {d8-d9}
    sub sp, #16
    bl leaf
    add sp, #16
    vpop {d8-d9}
    ldr pc, [sp], #4

@ A tail call runs after the frame is gone.
@ CHECK-NEXT: {{ }}44  tail (16) > floats (36) > leaf (8){{$}}
function tail
    push {r4-r6, lr}
    pop {r4-r6, lr}
    b floats

@ The instructions of an IT block happen together.
@ CHECK-NEXT: {{ }}32  early_return (24) > leaf (8){{$}}
function early_return
    push {r4, lr}
    sub sp, #16
    cmp r0, #0
    itt eq
    addeq sp, #16
    popeq {r4, pc}
    bl leaf
    add sp, #16
    pop {r4, pc}

@ CHECK-NEXT: {{ }}5016  large_with_long_call (5008) > leaf (8){{$}}
function large_with_long_call
    push {r7, lr}
    mov r7, sp
    ldr r3, =-5000
    add sp, r3
    movw r2, #:lower16:leaf
    movt r2, #:upper16:leaf
    blx r2
    mov sp, r7
    pop {r7}
    pop {r1}
    bx r1
    .ltorg

@ CHECK-NEXT: {{ }}72  realigned (72){{$}}
function realigned
    push {r4, r7, lr}
    mov r7, sp
    mov r4, sp
    bfc r4, #0, #6
    mov sp, r4
    mov sp, r7
    pop {r4, r7, pc}

@ CHECK-NEXT: {{ }}52  table (8) > floats (36) > leaf (8){{$}}
function table
    push {r4, lr}
    tbb [pc, r0]
    .byte 1, 2
    pop {r4, pc}
    bl floats
    pop {r4, pc}
    .size table, . - table

@ CHECK-NEXT: >= 8  recursive (8){{$}}
@ CHECK-NEXT: recursion in recursive{{$}}
function recursive
    push {r4, lr}
    bl recursive
    pop {r4, pc}

@ CHECK-NEXT: >= 0  indirect_tail (0){{$}}
@ CHECK-NEXT: indirect call in indirect_tail{{$}}
function indirect_tail
    bx r0

@ CHECK-NEXT: >= 8  variable (8){{$}}
@ CHECK-NEXT: indirect call in indirect_tail{{$}}
@ CHECK-NEXT: variable frame in variable{{$}}
function variable
    push {r7, lr}
    mov r7, sp
    sub sp, r0
    bl indirect_tail
    mov sp, r7
    pop {r7, pc}

@ CHECK-NEXT: >= {{[0-9]+}}  growing
@ CHECK-NEXT: variable frame in growing{{$}}
function growing
1:  push {r0}
    subs r0, #1
    bne 1b
    bx lr

@ CHECK-NEXT: >= 0  into_data (0){{$}}
@ CHECK-NEXT: unknown code in into_data{{$}}
function into_data
    b 1f
1:  .word 0

@ The user may say where indirect calls go.
@ RUN: thimble report %t --entry=by_pointer --calls=by_pointer:leaf,by_pointer:floats --max-stack=60 | FileCheck %s --check-prefix=TOLD
@ TOLD: {{ }}60  by_pointer (16) > floats (36) > leaf (8){{$}}
@ RUN: thimble report %t --entry=by_pointer --calls=by_pointer: --max-stack=16
@ RUN: not thimble report %t --entry=by_pointer --max-stack=1K
@ RUN: not thimble report %t --calls=by_pointer:absent 2>&1 | grep "no function 'absent'"
@ RUN: not thimble report %t --calls=by_pointer 2>&1 | grep CALLER:CALLEE
function by_pointer
    push {r4-r6, lr}
    blx r0
    pop {r4-r6, pc}

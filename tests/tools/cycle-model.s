@ The cycle model charges each kind of instruction what docs/benchmarks.md says. After @= stands the line's cost.
@ RUN: %gcc-m4 -c %s -o %t.o && arm-none-eabi-ld %t.o -o %t
@ RUN: %python -c "from bench.builds import *; from testbed.targets import TARGETS; \
@ RUN:     print(run_with_plugin('cycle_model', TARGETS['m4'], Path('%t'))[0])" | sort -n | awk 'NF { print $3 }' > %t.charged
@ RUN: sed -n 's/^  .*@= //p' %s | diff - %t.charged
    .syntax unified
    .globl _start
    .thumb_func
_start:
    push {r0-r3, lr}              @= 6
    push {r0-r3, r8}              @= 6
    mov r0, sp                    @= 1
    movs r1, #0                   @= 1
    ldr r2, [r0]                  @= 2
    ldr r2, [sp]                  @= 2
    ldrsb r2, [r0, r1]            @= 2
    ldrh r8, [r0, #2]             @= 2
    ldr r2, 3f                    @= 2
    str r2, [r0, r1]              @= 1
    str r8, [r0]                  @= 1
    ldrd r2, r3, [r0]             @= 3
    strd r2, r3, [r0], #0         @= 3
    ldrex r2, [r0]                @= 2
    stm r0!, {r1, r2}             @= 3
    sdiv r2, r2, r0               @= 7
    umull r2, r3, r0, r0          @= 1
    vldr s0, [r0]                 @= 2
    vstr d0, [r0]                 @= 3
    vpush {d0-d1}                 @= 5
    vmov r2, r3, d0               @= 2
    vmov r2, s0                   @= 1
    vmul.f32 s0, s0, s0           @= 1
    vmla.f32 s0, s0, s0           @= 3
    vfms.f32 s0, s0, s0           @= 3
    vdiv.f32 s0, s0, s0           @= 14
    vsqrt.f32 s0, s0              @= 14
    vneg.f32 s0, s0               @= 1
    cbnz r1, 1f                   @= 1
    tbb [pc, r1]                  @= 4
    .byte 1, 1
    cbz r1, 1f                    @= 3
    nop
1:
    movs r0, #0                   @= 1
    movs r7, #1                   @= 1
    svc 0                         @= 1
    .balign 4
3:  .word 0

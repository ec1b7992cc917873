// On the A and R profiles, each kind of handler leaves all that it interrupts as it was: core and floating-point
// registers, flags and status. It starts with sp aligned to only four bytes, and returns to the right instruction.
// DEFINE: %{cpu} = unused
// DEFINE: %{flags} = unused
// DEFINE: %{check} = thimble cc --verify -w -ffreestanding -mfpu=vfpv3-d16 -mfloat-abi=hard %{flags} -c %s -o %t.o && \
// DEFINE:   ld.lld -Ttext=0x1000 --image-base=0 -e start %t.o -o %t.elf && \
// DEFINE:   timeout 20 qemu-system-arm -M integratorcp -cpu %{cpu} -nographic -monitor none -serial none \
// DEFINE:     -audiodev none,id=silent -global pl041.audiodev=silent -semihosting -kernel %t.elf
// REDEFINE: %{cpu} = cortex-a8
// REDEFINE: %{flags} = --target=armv7a-none-eabihf -O2
// RUN: %{check}
// REDEFINE: %{flags} = --target=armv7a-none-eabihf -mthumb -O0
// RUN: %{check}
// REDEFINE: %{cpu} = cortex-r5f
// REDEFINE: %{flags} = --target=armv7r-none-eabihf -mthumb -Oz
// RUN: %{check}

enum { IRQ_ENABLE = 2, IRQ_DISABLE, SOFT_SET = 4, SOFT_CLEAR = 5, FIQ_ENABLE = 10 };
#define CONTROLLER ((volatile unsigned *)0x14000000)

typedef struct {
    unsigned long long doubles[16];
    unsigned core[14]; // r0 to r12, and lr
    unsigned status, float_status;
} State;

State before, after;
static volatile unsigned taken, misaligned;

// Changes all that a callee may.
__attribute__((naked)) unsigned disturb_and_give_stack(void) {
    __asm__(".irp r, r0, r1, r2, r3, r12\n mov \\r, #0\n .endr\n"
            ".irp d, d0, d1, d2, d3, d4, d5, d6, d7\n vmov \\d, r0, r0\n .endr\n"
            "vcmp.f64 d0, d1\n cmp r0, r1\n mov r0, sp\n bx lr");
}

#define HANDLER(name, kind)                                                                                            \
    __attribute__((interrupt(kind))) void name(void) {                                                                 \
        CONTROLLER[SOFT_CLEAR] = 1;                                                                                    \
        misaligned |= disturb_and_give_stack() % 8;                                                                    \
        taken++;                                                                                                       \
    }
HANDLER(on_undefined, "UNDEF")
HANDLER(on_call, "SWI")
HANDLER(on_abort, "ABORT")
HANDLER(on_irq, "IRQ")
HANDLER(on_fiq, "FIQ")

// Each `cause_` function loads `before`, causes its exception, and stores `after`. r12 counts the instructions that
// follow the cause, so that returning too far shows.
__asm__(".arm\n .fpu vfpv3-d16\n"
        ".macro cause name, trigger:vararg\n"
        "   .global cause_\\name\n .type cause_\\name, %function\n"
        "cause_\\name:\n"
        "   push {r4-r12, lr}\n vpush {d8-d15}\n"
        "   ldr r0, =before\n vldm r0!, {d0-d15}\n"
        "   ldr r1, [r0, #56]\n msr apsr_nzcvq, r1\n ldr r1, [r0, #60]\n vmsr fpscr, r1\n"
        "   ldm r0, {r0-r12, lr}\n"
        "   \\trigger\n add r12, r12, #1\n isb\n add r12, r12, #1\n cpsid if\n sub r12, r12, #2\n"
        "   push {r0}\n ldr r0, =after\n vstm r0!, {d0-d15}\n stmib r0, {r1-r12, lr}\n pop {r1}\n str r1, [r0]\n"
        "   mrs r1, apsr\n and r1, #0xf8000000\n str r1, [r0, #56]\n vmrs r1, fpscr\n str r1, [r0, #60]\n"
        "   vpop {d8-d15}\n pop {r4-r12, pc}\n .ltorg\n"
        ".endm\n"
        "cause undefined, udf #0\n"
        "cause call, svc #0\n"
        "cause abort, ldrex r0, [r1]\n" // the address is odd
        "cause irq, cpsie i\n"
        "cause fiq, cpsie f\n"
        ".global start\n .type start, %function\n"
        "start:\n"
        "   mov r0, #0x100000 \n sub r0, #4\n"
        "   .irp mode, 0x11, 0x12, 0x13, 0x17, 0x1b\n cps #\\mode\n mov sp, r0\n sub r0, #0x1000\n .endr\n"
        "   cps #0x1f\n mov sp, #0x80000\n"
        "   mov r0, #0xf00000\n mcr p15, 0, r0, c1, c0, 2\n isb\n mov r0, #0x40000000\n vmsr fpexc, r0\n"
        "   adr r0, vectors\n mov r1, #0\n"
        "   .rept 2\n ldm r0!, {r2-r9}\n stm r1!, {r2-r9}\n .endr\n"
        "   bl check\n"
        "   push {r0}\n ldr r0, =0x20026\n push {r0}\n mov r1, sp\n mov r0, #0x20\n svc #0x123456\n" // exit
        "vectors:\n .rept 8\n ldr pc, [pc, #24]\n .endr\n"
        "   .word 0, on_undefined, on_call, 0, on_abort, 0, on_irq, on_fiq\n .ltorg");

void cause_undefined(void), cause_call(void), cause_abort(void), cause_irq(void), cause_fiq(void);

static int survives(void (*cause)(void)) {
    taken = 0;
    cause();
    for (unsigned index = 0; index < sizeof(State); index++)
        if (((volatile char *)&before)[index] != ((volatile char *)&after)[index]) return 0;
    return taken == 1 && !misaligned;
}

int check(void) {
    for (unsigned index = 0; index < 16; index++) before.doubles[index] = 0x0101010102020202ULL * (index + 1);
    for (unsigned index = 0; index < 14; index++) before.core[index] = 0x1001 + 2 * index;
    before.status = 0x98000000;
    before.float_status = 0x80400000;
    if (!survives(cause_undefined)) return 1;
    if (!survives(cause_call)) return 2;
    if (!survives(cause_abort)) return 3;
    CONTROLLER[IRQ_ENABLE] = CONTROLLER[SOFT_SET] = 1;
    if (!survives(cause_irq)) return 4;
    CONTROLLER[IRQ_DISABLE] = CONTROLLER[FIQ_ENABLE] = CONTROLLER[SOFT_SET] = 1;
    return survives(cause_fiq) ? 0 : 5;
}

// SysTick asks for a switch, and PendSV makes it. A suspended task's registers lie on its own stack.
#include "scheduler.h"

#include "board.h"

#define SYS_TICK_CONTROL REGISTER(0xE000E010)
#define SYS_TICK_RELOAD REGISTER(0xE000E014)
#define INTERRUPT_CONTROL REGISTER(0xE000ED04)
#define HANDLER_PRIORITIES REGISTER(0xE000ED20)

enum { STACK_WORDS = 256, PEND_SV_SET = 1 << 28, THUMB_STATE = 1 << 24 };
#define RETURN_TO_TASK 0xFFFFFFFDu

// What PendSV saves, below what the processor saves.
typedef struct {
    uint32_t r4_to_r11[8], exception_return;
    uint32_t r0, r1, r2, r3, r12, lr, pc, status;
} Frame;

volatile uint32_t switch_count;
static _Alignas(8) uint32_t stacks[TASK_COUNT + 1][STACK_WORDS];
static Frame *frames[TASK_COUNT + 1];
static uint32_t running = TASK_COUNT; // the start-up code, which is never resumed

__attribute__((used)) static Frame *next_task(Frame *suspended) {
    frames[running] = suspended;
    running = (running + 1) % TASK_COUNT;
    switch_count++;
    return frames[running];
}

__attribute__((naked)) void pend_sv_handler(void) {
#if __ARM_ARCH_ISA_THUMB == 1
    __asm__("mrs r0, psp\n"
            "subs r0, #36\n"
            "mov r1, r0\n"
            "stm r1!, {r4-r7}\n"
            "mov r3, r8; mov r4, r9; mov r5, r10; mov r6, r11; mov r7, lr\n"
            "stm r1!, {r3-r7}\n"
            "bl next_task\n"
            "mov r1, r0\n"
            "adds r1, #16\n"
            "ldm r1!, {r3-r7}\n"
            "mov r8, r3; mov r9, r4; mov r10, r5; mov r11, r6; mov lr, r7\n"
            "ldm r0!, {r4-r7}\n"
            "msr psp, r1\n"
            "bx lr");
#else
    __asm__("mrs r0, psp\n"
#ifdef __ARM_FP
            "tst lr, #16\n"
            "it eq\n"
            "vstmdbeq r0!, {s16-s31}\n"
#endif
            "stmdb r0!, {r4-r11, lr}\n"
            "bl next_task\n"
            "ldm r0!, {r4-r11, lr}\n"
#ifdef __ARM_FP
            "tst lr, #16\n"
            "it eq\n"
            "vldmiaeq r0!, {s16-s31}\n"
#endif
            "msr psp, r0\n"
            "bx lr");
#endif
}

void sys_tick_handler(void) {
    INTERRUPT_CONTROL = PEND_SV_SET;
}

void scheduler_run(void (*entry)(uint32_t task)) {
    for (uint32_t task = 0; task < TASK_COUNT; task++) {
        frames[task] = (Frame *)(stacks[task] + STACK_WORDS) - 1;
        *frames[task] = (Frame){
            .exception_return = RETURN_TO_TASK, .r0 = task, .pc = (uintptr_t)entry & ~1u, .status = THUMB_STATE};
    }
    __asm__ volatile("msr psp, %0" : : "r"(stacks[TASK_COUNT] + STACK_WORDS) : "memory");
    HANDLER_PRIORITIES = 0xFF << 16; // PendSV waits for every other handler
    SYS_TICK_RELOAD = 4000;
    SYS_TICK_CONTROL = 7;
    for (;;) __asm__ volatile("wfi");
}

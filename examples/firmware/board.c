// The vector table, the reset handler, and a console through semihosting.
#include "board.h"

#define COPROCESSOR_ACCESS REGISTER(0xE000ED88)

enum { SEMIHOSTING_WRITE = 0x04, SEMIHOSTING_EXIT = 0x18, EXIT_FINISHED = 0x20026, EXIT_FAILED = 0x20023 };

typedef void Handler(void);

// From firmware.ld.
extern uint32_t data_image[], data_start[], data_end[], bss_start[], bss_end[], stack_top[];
extern Handler *const constructors_start[], *const constructors_end[];

int main(void);

static void call_host(uint32_t operation, uintptr_t argument) {
    register uint32_t r0 __asm__("r0") = operation;
    register uintptr_t r1 __asm__("r1") = argument;
    __asm__ volatile("bkpt 0xab" : "+r"(r0) : "r"(r1) : "memory");
}

void board_print(const char *text) {
    call_host(SEMIHOSTING_WRITE, (uintptr_t)text);
}

void board_exit(bool has_succeeded) {
    for (;;) call_host(SEMIHOSTING_EXIT, has_succeeded ? EXIT_FINISHED : EXIT_FAILED);
}

void reset_handler(void) {
#ifdef __ARM_FP
    COPROCESSOR_ACCESS |= 0xF << 20;
    __asm__ volatile("dsb\n\tisb" ::: "memory");
#endif
    for (uint32_t *from = data_image, *to = data_start; to != data_end;) *to++ = *from++;
    for (uint32_t *to = bss_start; to != bss_end;) *to++ = 0;
    for (Handler *const *constructor = constructors_start; constructor != constructors_end; constructor++)
        (*constructor)();
    board_exit(main() == 0);
}

void unexpected_handler(void) {
    board_print("unexpected exception\n");
    board_exit(false);
}

void pend_sv_handler(void) __attribute__((weak, alias("unexpected_handler")));
void sys_tick_handler(void) __attribute__((weak, alias("unexpected_handler")));

__attribute__((section(".vectors"), used)) static Handler *const vectors[16] = {
    [0] = (Handler *)stack_top, [1] = reset_handler,    [2] = unexpected_handler,
    [3] = unexpected_handler,   [14] = pend_sv_handler, [15] = sys_tick_handler,
};

// An `interrupt` handler may start with sp aligned to only four bytes, and must align it for the functions it calls.
// RUN: %cc-m3 -O2 -I%root/examples/firmware -c %s -o %t.o
// RUN: %cc-m3 -O2 -c %root/examples/firmware/board.c -o %t.board.o
// RUN: %board-m3 %t.o %t.board.o
#include "board.h"

static volatile uint32_t stack_seen;

__attribute__((naked)) static uint32_t stack_pointer(void) {
    __asm__("mov r0, sp\n bx lr");
}

__attribute__((interrupt)) void pend_sv_handler(void) {
    stack_seen = stack_pointer();
}

__attribute__((naked)) static void call_with_odd_stack(void (*handler)(void)) {
    __asm__("push {lr}\n blx r0\n pop {pc}");
}

int main(void) {
    call_with_odd_stack(pend_sv_handler);
    return !stack_seen || stack_seen % 8;
}

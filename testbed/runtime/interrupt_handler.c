// Linked into a program that interrupt_plugin.c interrupts. The handler has a stack of its own, and overwrites as much
// below the program's sp as a load's offset can reach.
#include <stdint.h>

#include "linux_call.h"

enum { LINUX_RT_SIGACTION = 174, LINUX_SIGALTSTACK = 186, USER_SIGNAL = 10, WITH_CONTEXT = 4, ON_OWN_STACK = 1 << 27 };
enum { SP_IN_CONTEXT = 21, OVERWRITTEN_WORDS = 256 };

static void overwrite_below_sp(int signal, void *information, void *const *context) {
    volatile uint32_t *sp = context[SP_IN_CONTEXT];
#pragma GCC unroll 32
    for (int word = 1; word <= OVERWRITTEN_WORDS; word++) sp[-word] = 0xdeadbeef;
}

__attribute__((constructor)) static void install_handler(void) {
    static uint64_t own_stack[1024];
    uintptr_t stack[] = {(uintptr_t)own_stack, 0, sizeof own_stack};
    uintptr_t action[] = {(uintptr_t)overwrite_below_sp, WITH_CONTEXT | ON_OWN_STACK, 0, 0, 0};
    if (linux_call(LINUX_SIGALTSTACK, (int)stack, 0, 0, 0) || linux_call(LINUX_RT_SIGACTION, USER_SIGNAL, action, 0, 8))
        __builtin_trap();
}

// A QEMU plugin that interrupts a program after its instructions, with the signal for which interrupt_handler.c sets up
// a handler. QEMU delivers a signal between blocks, so it must run with -singlestep. The argument `times=N` limits how
// often each instruction is interrupted, which also lets a loop of exclusive accesses end.
#include <signal.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "qemu_plugin.h"

enum { LINUX_SIGRETURN = 119, LINUX_RT_SIGRETURN = 173, LINUX_RT_SIGACTION = 174 };

static unsigned long times;
static bool has_handler, is_in_handler;

static void watch_system_call(uint64_t id, unsigned cpu, int64_t number, uint64_t first) {
    (void)id, (void)cpu;
    has_handler |= number == LINUX_RT_SIGACTION && first == SIGUSR1;
    if (number == LINUX_SIGRETURN || number == LINUX_RT_SIGRETURN) is_in_handler = false;
}

// The instruction runs before QEMU looks for signals again.
static void interrupt_after(unsigned cpu, void *data) {
    (void)cpu;
    unsigned long *count = data;
    if (!has_handler || is_in_handler || *count == times) return;
    ++*count;
    is_in_handler = true;
    raise(SIGUSR1);
}

static void add_block(uint64_t id, QemuBlock *block) {
    (void)id;
    unsigned long *count = calloc(1, sizeof *count);
    if (!count) abort();
    qemu_plugin_register_vcpu_tb_exec_cb(block, interrupt_after, 0, count);
}

int qemu_plugin_install(uint64_t id, const void *information, int argument_count, char **arguments) {
    (void)information;
    static const char option[] = "times=";
    if (argument_count != 1 || strncmp(arguments[0], option, strlen(option)) != 0) return 1;
    times = strtoul(arguments[0] + strlen(option), NULL, 10);
    qemu_plugin_register_vcpu_tb_trans_cb(id, add_block);
    qemu_plugin_register_vcpu_syscall_cb(id, watch_system_call);
    return 0;
}

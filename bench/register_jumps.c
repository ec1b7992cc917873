// A QEMU plugin that finds where Thumb code goes by `blx` or `bx` of a register other than lr. It writes each distinct
// pair of addresses, "from to", to the file named by its argument `output`.
#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "qemu_plugin.h"

enum { MOST_TARGETS = 1024, BX_LR = 0x4770 };

typedef struct {
    uint32_t start, last;
    size_t count;
    uint32_t *targets; // null unless it ends in such a jump
} Block;

static FILE *output;
static Block *last_executed;

static void note_target(Block *from, uint32_t target) {
    for (size_t i = 0; i < from->count; i++)
        if (from->targets[i] == target) return;
    if (from->count < MOST_TARGETS) from->targets[from->count++] = target;
    fprintf(output, "%" PRIu32 " %" PRIu32 "\n", from->last, target);
    fflush(output);
}

static void enter_block(unsigned cpu, void *data) {
    (void)cpu;
    Block *block = data;
    if (last_executed && last_executed->targets) note_target(last_executed, block->start);
    last_executed = block;
}

static void add_block(uint64_t id, QemuBlock *translated) {
    (void)id;
    const QemuInstruction *last = qemu_plugin_tb_get_insn(translated, qemu_plugin_tb_n_insns(translated) - 1);
    uint16_t code;
    memcpy(&code, qemu_plugin_insn_data(last), sizeof code);
    bool jumps = (code & 0xFF00) == 0x4700 && code != BX_LR;
    Block *block = malloc(sizeof *block + (jumps ? MOST_TARGETS * sizeof *block->targets : 0));
    if (!block) abort();
    *block = (Block){(uint32_t)qemu_plugin_insn_vaddr(qemu_plugin_tb_get_insn(translated, 0)),
                     (uint32_t)qemu_plugin_insn_vaddr(last), .targets = jumps ? (uint32_t *)(block + 1) : NULL};
    qemu_plugin_register_vcpu_tb_exec_cb(translated, enter_block, 0, block);
}

int qemu_plugin_install(uint64_t id, const void *information, int argument_count, char **arguments) {
    (void)information;
    if (argument_count != 1 || !(output = fopen(arguments[0] + strlen("output="), "w"))) return 1;
    qemu_plugin_register_vcpu_tb_trans_cb(id, add_block);
    return 0;
}

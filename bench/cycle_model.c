// A QEMU plugin that charges each executed instruction its cycles on a model of the Cortex-M4 (docs/benchmarks.md).
// At exit it writes "address executions cycles" for each instruction to the file named by its argument `output`.
// The cycles mean something only for Thumb code; the executions hold for any code.
#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "qemu_plugin.h"

enum { TAKEN_BRANCH_CYCLES = 2 };

// A run of instructions that is entered at the top and left at the bottom.
typedef struct Block {
    struct Block *next;
    uint64_t executions, branches_taken;
    uint32_t end;
    size_t count;
    struct {
        uint32_t address, cycles;
    } instructions[];
} Block;

static Block *blocks, *last_executed;

static unsigned narrow_cycles(unsigned code) {
    unsigned group = code >> 11;
    bool loads_by_register = code >> 12 == 5 && (code >> 9 & 7) >= 3;
    if (group == 0x09 || group == 0x0D || group == 0x0F || group == 0x11 || group == 0x13 || loads_by_register)
        return 2;
    if ((code & 0xF600) == 0xB400) return 1 + __builtin_popcount(code & 0x1FF); // push, pop
    if (code >> 12 == 0xC) return 1 + __builtin_popcount(code & 0xFF);          // ldm, stm
    return 1;
}

static unsigned float_cycles(unsigned first, unsigned second) {
    if ((first & 0xFFE0) == 0xEC40) return 2;                      // vmov of two registers
    if ((first & 0xFF20) == 0xED00) return second & 0x100 ? 3 : 2; // vldr, vstr
    if ((first & 0xFE00) == 0xEC00) return 1 + (second & 0xFF);    // vldm, vstm
    if (second & 0x10) return 1;
    switch (first & 0xFFB0) {
    case 0xEE00:
    case 0xEE10:
    case 0xEE90:
    case 0xEEA0: return 3;                                                      // multiply-add
    case 0xEE80: return 14;                                                     // vdiv
    case 0xEEB0: return (first & 0xF) == 1 && (second & 0xC0) == 0xC0 ? 14 : 1; // vsqrt
    default: return 1;
    }
}

static unsigned wide_cycles(unsigned first, unsigned second) {
    if ((first & 0xFE40) == 0xE800) return 1 + __builtin_popcount(second); // ldm, stm
    if ((first & 0xFE40) == 0xE840) return first & 0x120 ? 3 : 2;          // ldrd, strd; exclusives, table branches
    if ((first & 0xFE10) == 0xF810) return 2;                              // loads
    if ((first & 0xFFD0) == 0xFB90) return 7;                              // sdiv, udiv
    if ((first & 0xFC00) == 0xEC00 && (second & 0x0E00) == 0x0A00) return float_cycles(first, second);
    return 1;
}

static void count_block(unsigned cpu, void *data) {
    (void)cpu;
    Block *block = data;
    if (last_executed && last_executed->end != block->instructions[0].address) last_executed->branches_taken++;
    block->executions++;
    last_executed = block;
}

static void add_block(uint64_t id, QemuBlock *translated) {
    (void)id;
    size_t count = qemu_plugin_tb_n_insns(translated);
    Block *block = calloc(1, sizeof *block + count * sizeof block->instructions[0]);
    if (!block) abort();
    block->next = blocks;
    block->count = count;
    blocks = block;
    for (size_t i = 0; i < count; i++) {
        const QemuInstruction *instruction = qemu_plugin_tb_get_insn(translated, i);
        size_t size = qemu_plugin_insn_size(instruction);
        uint16_t code[2] = {0};
        memcpy(code, qemu_plugin_insn_data(instruction), size);
        block->instructions[i].address = (uint32_t)qemu_plugin_insn_vaddr(instruction);
        block->instructions[i].cycles = size == 2 ? narrow_cycles(code[0]) : wide_cycles(code[0], code[1]);
        block->end = block->instructions[i].address + (uint32_t)size;
    }
    qemu_plugin_register_vcpu_tb_exec_cb(translated, count_block, 0, block);
}

static void write_profile(uint64_t id, void *file) {
    (void)id;
    for (const Block *block = blocks; block; block = block->next) {
        for (size_t i = 0; i < block->count; i++) {
            uint64_t cycles = block->executions * block->instructions[i].cycles;
            if (i == block->count - 1) cycles += block->branches_taken * TAKEN_BRANCH_CYCLES;
            fprintf(file, "%" PRIu32 " %" PRIu64 " %" PRIu64 "\n", block->instructions[i].address, block->executions,
                    cycles);
        }
    }
    fclose(file);
}

int qemu_plugin_install(uint64_t id, const void *information, int argument_count, char **arguments) {
    (void)information;
    static const char option[] = "output=";
    if (argument_count != 1 || strncmp(arguments[0], option, strlen(option)) != 0) return 1;
    FILE *file = fopen(arguments[0] + strlen(option), "w");
    if (!file) return 1;
    qemu_plugin_register_vcpu_tb_trans_cb(id, add_block);
    qemu_plugin_register_atexit_cb(id, write_profile, file);
    return 0;
}

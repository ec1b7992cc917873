// The part of QEMU's plugin interface that the tests and benchmarks use. Debian ships no header for it.
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef struct QemuBlock QemuBlock;
typedef struct QemuInstruction QemuInstruction;
void qemu_plugin_register_vcpu_tb_trans_cb(uint64_t id, void (*callback)(uint64_t, QemuBlock *));
void qemu_plugin_register_vcpu_tb_exec_cb(QemuBlock *block, void (*callback)(unsigned, void *), int flags, void *data);
void qemu_plugin_register_atexit_cb(uint64_t id, void (*callback)(uint64_t, void *), void *data);
size_t qemu_plugin_tb_n_insns(const QemuBlock *block);
QemuInstruction *qemu_plugin_tb_get_insn(const QemuBlock *block, size_t index);
const void *qemu_plugin_insn_data(const QemuInstruction *instruction);
size_t qemu_plugin_insn_size(const QemuInstruction *instruction);
uint64_t qemu_plugin_insn_vaddr(const QemuInstruction *instruction);

// The callback is given eight arguments of the system call, and may leave out the later ones.
void qemu_plugin_register_vcpu_syscall_cb(uint64_t id, void (*callback)(uint64_t, unsigned, int64_t, uint64_t));

const int qemu_plugin_version = 1;

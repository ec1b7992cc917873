// Start-up and console services for any Cortex-M board that QEMU emulates.
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define REGISTER(address) (*(volatile uint32_t *)(address))

void board_print(const char *text);
_Noreturn void board_exit(bool has_succeeded);

// A program may replace these; by default they stop it.
void pend_sv_handler(void);
void sys_tick_handler(void);

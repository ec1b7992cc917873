// A preemptive round-robin scheduler.
#pragma once

#include <stdint.h>

enum { TASK_COUNT = 2 };

extern volatile uint32_t switch_count;

// Runs `entry(0)`, `entry(1)` and so on as tasks, which must not return.
_Noreturn void scheduler_run(void (*entry)(uint32_t task));

// Runs numbered tasks on several threads, starting them in order.
#pragma once

#include <stdatomic.h>

#include "base/failure.h"
#include "base/system.h"

enum { MAXIMUM_THREADS = 64 };

// The caller sets the first three fields and zeroes the rest.
typedef struct Tasks {
    void (*run)(void *context, unsigned thread, uint32_t task);
    void *context;
    uint32_t count;

    atomic_uint next;
    atomic_bool *finished;
    Lock lock; // guards the fields below
    pthread_cond_t progress;
    uint32_t failed_task;
    Failure failure;
} Tasks;

// Runs all tasks on at most `thread_count` threads, numbered from 0, which is the caller's. If some fail, the failure
// passed on is that of the earliest, as it would be with one thread.
void run_tasks(Tasks *tasks, Arena *arena, unsigned thread_count);

void wait_for_task(Tasks *tasks, uint32_t task);

// Returns once an earlier task has succeeded. If that fails, so does the calling task.
static inline void await_task(Tasks *tasks, uint32_t task) {
    if (UNLIKELY(!atomic_load_explicit(&tasks->finished[task], memory_order_acquire))) wait_for_task(tasks, task);
}

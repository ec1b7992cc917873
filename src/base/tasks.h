// Runs numbered tasks on several threads. A task may wait for any with a lower number.
#pragma once

#include <stdatomic.h>

#include "base/crew.h"
#include "base/failure.h"

typedef enum { TASK_UNSTARTED, TASK_STARTED, TASK_FINISHED } TaskState;

// The caller sets the first four fields and zeroes the rest.
typedef struct Tasks {
    void (*run)(void *context, unsigned thread, uint32_t task);
    void *context;
    uint32_t count;
    // Or null. Whether a task would have to wait for an earlier one, so that a later one had better start first.
    bool (*would_wait)(void *context, uint32_t task);

    Activity activity;
    atomic_uchar *states;
    atomic_uint limit; // the earliest task that has failed, or else `count`
    Lock lock;         // guards the fields below
    pthread_cond_t progress;
    Failure failure;
} Tasks;

// Runs all tasks on at most `thread_count` threads, numbered from 0, which is the caller's. If some fail, the failure
// passed on is that of the earliest, as it would be with one thread.
void run_tasks(Tasks *tasks, Crew *crew, unsigned thread_count, Arena *arena);

static inline bool is_task_finished(const Tasks *tasks, uint32_t task) {
    return atomic_load_explicit(&tasks->states[task], memory_order_acquire) == TASK_FINISHED;
}

void wait_for_task(Tasks *tasks, uint32_t task);

// Returns once an earlier task has succeeded. If that fails, so does the calling task.
static inline void await_task(Tasks *tasks, uint32_t task) {
    if (UNLIKELY(!is_task_finished(tasks, task))) wait_for_task(tasks, task);
}

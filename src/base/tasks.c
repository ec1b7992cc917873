// A thread takes the lowest task that would not wait. That cannot deadlock: the lowest unstarted task is passed over
// only while an earlier one runs, which needs nothing unstarted, and whose thread will then choose again. After a
// failure no later task starts, but all earlier ones are run.
#include "base/tasks.h"

enum { LOOKAHEAD = 64, NO_TASK = UINT32_MAX };

typedef struct {
    Tasks *tasks;
    unsigned number;
    uint32_t task;
    uint32_t lowest; // all tasks before it have started
} Thread;

static bool is_unstarted(const Tasks *tasks, uint32_t task) {
    return atomic_load_explicit(&tasks->states[task], memory_order_relaxed) == TASK_UNSTARTED;
}

static uint32_t choose_task(Thread *thread) {
    const Tasks *tasks = thread->tasks;
    uint32_t limit = atomic_load(&tasks->limit);
    while (thread->lowest < limit && !is_unstarted(tasks, thread->lowest)) thread->lowest++;
    if (thread->lowest >= limit) return NO_TASK;
    for (uint32_t task = thread->lowest, tried = 0; tasks->would_wait && task < limit && tried < LOOKAHEAD; task++) {
        if (!is_unstarted(tasks, task)) continue;
        if (!tasks->would_wait(tasks->context, task)) return task;
        tried++;
    }
    return thread->lowest;
}

static void run_until_done(void *argument) {
    Thread *thread = argument;
    Tasks *tasks = thread->tasks;
    while ((thread->task = choose_task(thread)) != NO_TASK) {
        unsigned char expected = TASK_UNSTARTED;
        if (!atomic_compare_exchange_strong(&tasks->states[thread->task], &expected, TASK_STARTED)) continue;
        *current_activity() = tasks->activity;
        tasks->run(tasks->context, thread->number, thread->task);
        pthread_mutex_lock(&tasks->lock);
        atomic_store_explicit(&tasks->states[thread->task], TASK_FINISHED, memory_order_release);
        pthread_mutex_unlock(&tasks->lock);
        pthread_cond_broadcast(&tasks->progress);
    }
}

static void run_thread(void *context, unsigned number) {
    Tasks *tasks = context;
    Thread thread = {tasks, number};
    for (Failure failure; !attempt(run_until_done, &thread, &failure);) {
        pthread_mutex_lock(&tasks->lock);
        if (thread.task < tasks->limit) {
            tasks->limit = thread.task;
            tasks->failure = failure;
        }
        pthread_mutex_unlock(&tasks->lock);
        pthread_cond_broadcast(&tasks->progress);
    }
}

void run_tasks(Tasks *tasks, Crew *crew, unsigned thread_count, Arena *arena) {
    if (thread_count == 1) tasks->would_wait = NULL;
    tasks->activity = *current_activity();
    tasks->states = NEW_ARRAY(arena, atomic_uchar, tasks->count);
    tasks->limit = tasks->count;
    tasks->lock = LOCK_INITIALIZER;
    tasks->progress = (pthread_cond_t)PTHREAD_COND_INITIALIZER;
    run_with_crew(crew, thread_count, run_thread, tasks);
    if (tasks->failure.kind != FAILURE_NONE) fail_again(&tasks->failure);
}

void wait_for_task(Tasks *tasks, uint32_t task) {
    pthread_mutex_lock(&tasks->lock);
    while (!is_task_finished(tasks, task) && task < tasks->limit) pthread_cond_wait(&tasks->progress, &tasks->lock);
    pthread_mutex_unlock(&tasks->lock);
    if (!is_task_finished(tasks, task)) fail_internal("an earlier task failed");
}

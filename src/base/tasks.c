// Threads draw task numbers from one counter. After a failure no later task starts, but earlier ones finish.
#include "base/tasks.h"

enum { THREAD_STACK_SIZE = 8 << 20 };

typedef struct {
    Tasks *tasks;
    unsigned number;
    uint32_t task;
    Activity activity;
    pthread_t handle;
} Thread;

static void run_until_done(void *argument) {
    Thread *thread = argument;
    Tasks *tasks = thread->tasks;
    while ((thread->task = atomic_fetch_add(&tasks->next, 1)) < tasks->count) {
        *current_activity() = thread->activity;
        tasks->run(tasks->context, thread->number, thread->task);
        pthread_mutex_lock(&tasks->lock);
        atomic_store_explicit(&tasks->finished[thread->task], true, memory_order_release);
        pthread_cond_broadcast(&tasks->progress);
        pthread_mutex_unlock(&tasks->lock);
    }
}

static void *run_thread(void *argument) {
    Thread *thread = argument;
    Tasks *tasks = thread->tasks;
    Failure failure;
    if (attempt(run_until_done, thread, &failure)) return NULL;
    atomic_store(&tasks->next, tasks->count);
    pthread_mutex_lock(&tasks->lock);
    if (thread->task < tasks->failed_task) {
        tasks->failed_task = thread->task;
        tasks->failure = failure;
    }
    pthread_cond_broadcast(&tasks->progress);
    pthread_mutex_unlock(&tasks->lock);
    return NULL;
}

static bool start_thread(Thread *thread) {
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, THREAD_STACK_SIZE);
    bool started = pthread_create(&thread->handle, &attributes, run_thread, thread) == 0;
    pthread_attr_destroy(&attributes);
    return started;
}

void run_tasks(Tasks *tasks, Arena *arena, unsigned thread_count) {
    tasks->finished = NEW_ARRAY(arena, atomic_bool, tasks->count);
    tasks->lock = LOCK_INITIALIZER;
    tasks->progress = (pthread_cond_t)PTHREAD_COND_INITIALIZER;
    tasks->failed_task = UINT32_MAX;
    Thread threads[MAXIMUM_THREADS];
    unsigned wanted = MIN(MIN(thread_count, tasks->count), (unsigned)MAXIMUM_THREADS);
    unsigned running = 0;
    do { // a thread that cannot start leaves its share to the others
        threads[running] = (Thread){.tasks = tasks, .number = running, .activity = *current_activity()};
    } while ((running == 0 || start_thread(&threads[running])) && ++running < wanted);
    run_thread(&threads[0]);
    for (unsigned number = 1; number < running; number++) pthread_join(threads[number].handle, NULL);
    if (tasks->failure.kind != FAILURE_NONE) fail_again(&tasks->failure);
}

void wait_for_task(Tasks *tasks, uint32_t task) {
    pthread_mutex_lock(&tasks->lock);
    while (!tasks->finished[task] && tasks->failed_task > task) pthread_cond_wait(&tasks->progress, &tasks->lock);
    pthread_mutex_unlock(&tasks->lock);
    if (!tasks->finished[task]) fail_internal("an earlier task failed");
}

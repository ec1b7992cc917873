// A helper sleeps until a job has room for it. The owner waits only for those that have joined.
#include "base/crew.h"

enum { THREAD_STACK_SIZE = 8 << 20 };

static void *help(void *argument) {
    Crew *crew = argument;
    pthread_mutex_lock(&crew->lock);
    while (!crew->is_dismissed) {
        if (!crew->job || crew->joined == crew->wanted) {
            pthread_cond_wait(&crew->call, &crew->lock);
            continue;
        }
        CrewJob *job = crew->job;
        void *context = crew->context;
        unsigned thread = ++crew->joined;
        crew->busy++;
        pthread_mutex_unlock(&crew->lock);
        job(context, thread);
        pthread_mutex_lock(&crew->lock);
        if (!--crew->busy) pthread_cond_signal(&crew->all_back);
    }
    pthread_mutex_unlock(&crew->lock);
    return NULL;
}

// A thread that cannot start leaves its share to the others.
static void start_helpers(Crew *crew, unsigned count) {
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, THREAD_STACK_SIZE);
    while (crew->helper_count < count &&
           pthread_create(&crew->helpers[crew->helper_count], &attributes, help, crew) == 0)
        crew->helper_count++;
    pthread_attr_destroy(&attributes);
}

static void call_helpers(Crew *crew, unsigned count, CrewJob *job, void *context) {
    pthread_mutex_lock(&crew->lock);
    crew->job = job;
    crew->context = context;
    crew->wanted = count;
    crew->joined = 0;
    pthread_mutex_unlock(&crew->lock);
    pthread_cond_broadcast(&crew->call);
    start_helpers(crew, count);
}

static void await_helpers(Crew *crew) {
    pthread_mutex_lock(&crew->lock);
    crew->job = NULL;
    while (crew->busy) pthread_cond_wait(&crew->all_back, &crew->lock);
    pthread_mutex_unlock(&crew->lock);
}

void run_with_crew(Crew *crew, unsigned thread_count, CrewJob *job, void *context) {
    if (thread_count > 1) call_helpers(crew, MIN(thread_count, (unsigned)MAXIMUM_THREADS) - 1, job, context);
    job(context, 0);
    if (thread_count > 1) await_helpers(crew);
}

void dismiss_crew(Crew *crew) {
    pthread_mutex_lock(&crew->lock);
    crew->is_dismissed = true;
    pthread_mutex_unlock(&crew->lock);
    pthread_cond_broadcast(&crew->call);
    while (crew->helper_count) pthread_join(crew->helpers[--crew->helper_count], NULL);
}

// Threads that help their owner with one job after another. They start when first needed, and then stay, since a new
// thread may wait for milliseconds before the system moves it to an idle processor.
#pragma once

#include "base/system.h"

enum { MAXIMUM_THREADS = 64 };

typedef void CrewJob(void *context, unsigned thread);

typedef struct {
    Lock lock; // guards all the rest
    pthread_cond_t call, all_back;
    CrewJob *job; // null unless helpers may join it
    void *context;
    unsigned wanted, joined, busy; // helpers, for the present job
    unsigned helper_count;
    bool is_dismissed;
    pthread_t helpers[MAXIMUM_THREADS];
} Crew;

#define CREW_INITIALIZER ((Crew){LOCK_INITIALIZER, PTHREAD_COND_INITIALIZER, PTHREAD_COND_INITIALIZER})

// Runs `job` as thread 0, and as threads from 1 on those helpers that arrive before that has returned. So one thread
// must be able to do all of it. It must not fail.
void run_with_crew(Crew *crew, unsigned thread_count, CrewJob *job, void *context);

// Ends the threads.
void dismiss_crew(Crew *crew);

/* Starts a thread away from its parent's core, and then lets it roam. */
#include "format/support/clock.h"
#include "format/support/threads.h"

enum { WATCH_NS = 500 * 1000 };

/* Touches no heap, because a thread's first use of it costs several system calls. */
static void *start(void *self)
{
    const sw_thread *thread = self;
    sched_setaffinity(0, sizeof thread->allowed, &thread->allowed);
    return thread->run(thread->argument);
}

bool sw_thread_start(sw_thread *thread, void *(*run)(void *), void *argument)
{
    *thread = (sw_thread){.run = run, .argument = argument};
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    const int here = sched_getcpu();
    if (here >= 0 && sched_getaffinity(0, sizeof thread->allowed, &thread->allowed) == 0 &&
        CPU_COUNT(&thread->allowed) > 1) {
        cpu_set_t others = thread->allowed;
        CPU_CLR(here, &others);
        pthread_attr_setaffinity_np(&attributes, sizeof others, &others);
    }
    const bool started = pthread_create(&thread->id, &attributes, start, thread) == 0;
    pthread_attr_destroy(&attributes);
    return started;
}

/* A core that has gone to sleep takes a tenth of a millisecond to wake. */
void sw_thread_join_soon(const sw_thread *thread)
{
    for (const int64_t until = sw_clock_monotonic_ns() + WATCH_NS; sw_clock_monotonic_ns() < until; sched_yield())
        if (pthread_tryjoin_np(thread->id, NULL) == 0)
            return;
    pthread_join(thread->id, NULL);
}

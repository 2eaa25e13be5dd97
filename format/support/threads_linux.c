/* Starts a thread away from its parent's core, and then lets it roam. */
#include "format/support/base.h"
#include "format/support/threads.h"
#include <sched.h>

typedef struct {
    void *(*run)(void *);
    void *argument;
    cpu_set_t allowed;
} launch;

static void *start(void *owned)
{
    const launch thread = *(launch *)owned;
    free(owned);
    sched_setaffinity(0, sizeof thread.allowed, &thread.allowed);
    return thread.run(thread.argument);
}

bool sw_thread_start(pthread_t *thread, void *(*run)(void *), void *argument)
{
    launch *plan = SW_NEW(launch);
    *plan = (launch){run, argument};
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    const int here = sched_getcpu();
    if (here >= 0 && sched_getaffinity(0, sizeof plan->allowed, &plan->allowed) == 0 && CPU_COUNT(&plan->allowed) > 1) {
        cpu_set_t others = plan->allowed;
        CPU_CLR(here, &others);
        pthread_attr_setaffinity_np(&attributes, sizeof others, &others);
    }
    const bool started = pthread_create(thread, &attributes, start, plan) == 0;
    pthread_attr_destroy(&attributes);
    if (!started)
        free(plan);
    return started;
}

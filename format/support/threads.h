/* Threads that start at once. */
#pragma once
#include <pthread.h>
#include <sched.h>
#include <stdbool.h>

typedef struct {
    pthread_t id;
    void *(*run)(void *);
    void *argument;
    cpu_set_t allowed;
} sw_thread;

/* As pthread_create, but on another core: left to itself, a new thread may wait milliseconds behind its parent.
 * *thread stays where it is until `id` has been joined. */
bool sw_thread_start(sw_thread *thread, void *(*run)(void *), void *argument);
/* For one that is about to end. */
void sw_thread_join_soon(const sw_thread *thread);

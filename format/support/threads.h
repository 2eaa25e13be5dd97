/* Threads that start at once. */
#pragma once
#include <pthread.h>
#include <stdbool.h>

/* As pthread_create, but on another core: left to itself, a new thread may wait milliseconds behind its parent. */
bool sw_thread_start(pthread_t *thread, void *(*run)(void *), void *argument);

/* Sessions that wait for their next call. Threads may share a pool. */
#pragma once
#include "swpm/run/session.h"
#include <pthread.h>

enum {
    SW_SESSIONS_MAX_IDLE = 16,
    SW_SESSIONS_IDLE_SECONDS = 600,
    SW_SESSIONS_SECRET_SECONDS =
        300, /* A worker that holds secrets is replaced this often, so that they can be rotated. */
};

typedef struct {
    pthread_mutex_t mutex;
    sw_session *idle; /* The latest first. */
} sw_sessions;

sw_session *sw_sessions_take(sw_sessions *pool, const sw_digest *key); /* NULL when none is waiting. */
void sw_sessions_return(sw_sessions *pool, sw_session *session);       /* Ends it if it cannot be used again. */
void sw_sessions_expire(sw_sessions *pool); /* Ends those whose time is up, as taking one does. */
void sw_sessions_end(sw_sessions *pool);

/* Keeps workers warm. Ending one waits for its processes, so that is done with no lock held. */
#include "swpm/run/sessions.h"
#include "format/support/clock.h"

#define NS_PER_SECOND 1000000000LL

static bool has_expired(const sw_session *session, int64_t now)
{
    return now - session->idle_since_ns > SW_SESSIONS_IDLE_SECONDS * NS_PER_SECOND ||
           (session->variables.count && now - session->started_ns > SW_SESSIONS_SECRET_SECONDS * NS_PER_SECOND);
}

static void end_all(sw_session *session)
{
    while (session) {
        sw_session *next = session->next;
        sw_session_free(session);
        session = next;
    }
}

static sw_session *unlink_session(sw_session **link, sw_session *onto)
{
    sw_session *session = *link;
    *link = session->next;
    session->next = onto;
    return session;
}

sw_session *sw_sessions_take(sw_sessions *pool, const sw_digest *key)
{
    const int64_t now = sw_clock_monotonic_ns();
    sw_session *found = NULL;
    sw_session *unwanted = NULL;
    pthread_mutex_lock(&pool->mutex);
    for (sw_session **link = &pool->idle; *link;) {
        const bool matches = key && !found && sw_digest_equal(&(*link)->key, key);
        if (has_expired(*link, now) || (matches && !sw_worker_is_silent((*link)->worker)))
            unwanted = unlink_session(link, unwanted);
        else if (matches)
            found = unlink_session(link, NULL);
        else
            link = &(*link)->next;
    }
    pthread_mutex_unlock(&pool->mutex);
    end_all(unwanted);
    return found;
}

void sw_sessions_expire(sw_sessions *pool)
{
    sw_sessions_take(pool, NULL);
}

void sw_sessions_return(sw_sessions *pool, sw_session *session)
{
    if (!sw_worker_is_ready(session->worker)) {
        sw_session_free(session);
        return;
    }
    session->idle_since_ns = sw_clock_monotonic_ns();
    pthread_mutex_lock(&pool->mutex);
    session->next = pool->idle;
    pool->idle = session;
    sw_session **link = &pool->idle;
    for (size_t kept = 0; *link && kept < SW_SESSIONS_MAX_IDLE; kept++)
        link = &(*link)->next;
    sw_session *surplus = SW_STEAL(*link);
    pthread_mutex_unlock(&pool->mutex);
    end_all(surplus);
}

void sw_sessions_end(sw_sessions *pool)
{
    end_all(SW_STEAL(pool->idle));
}

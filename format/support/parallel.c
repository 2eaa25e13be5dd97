/* A queue of jobs, and threads that start only when jobs are waiting. */
#include "format/support/parallel.h"
#include "format/support/platform.h"
#include "format/support/threads.h"
#include "format/support/vec.h"

struct sw_pool {
    sw_job_function *job;
    void *user;
    sw_arena *arena;
    pthread_mutex_t mutex;
    pthread_cond_t changed;
    SW_VEC(size_t) queue;
    size_t taken;
    sw_thread threads[SW_MAX_WORKERS];
    size_t thread_count, thread_limit, numbered_threads, idle_threads;
    bool closed, failed;
    sw_error *error;
};

sw_pool *sw_pool_new(sw_job_function *job, void *user)
{
    sw_pool *pool = SW_NEW(sw_pool);
    *pool = (sw_pool){.job = job, .user = user, .arena = sw_arena_new(), .thread_limit = SIZE_MAX};
    pthread_mutex_init(&pool->mutex, NULL);
    pthread_cond_init(&pool->changed, NULL);
    return pool;
}

/* Called with the mutex held, which it gives up while the job runs. False when there was none to run. */
static bool run_next(sw_pool *pool, size_t worker)
{
    if (pool->failed || pool->taken == pool->queue.count)
        return false;
    const size_t index = pool->queue.items[pool->taken++];
    pthread_mutex_unlock(&pool->mutex);
    SW_AUTO(sw_error) error = NULL;
    const bool done = pool->job(pool->user, index, worker, &error);
    pthread_mutex_lock(&pool->mutex);
    if (!done && !pool->failed) {
        pool->failed = true;
        pool->error = SW_STEAL(error);
    }
    return true;
}

static void *work(void *argument)
{
    sw_pool *pool = argument;
    pthread_mutex_lock(&pool->mutex);
    const size_t worker = ++pool->numbered_threads;
    for (;;) {
        if (run_next(pool, worker))
            continue;
        if (pool->closed)
            break;
        pool->idle_threads++;
        pthread_cond_wait(&pool->changed, &pool->mutex);
        pool->idle_threads--;
    }
    pthread_mutex_unlock(&pool->mutex);
    return NULL;
}

/* Where no thread can start, the caller's own does all the work. */
static void add_thread(sw_pool *pool)
{
    if (pool->thread_limit == SIZE_MAX) {
        const size_t cores = sw_platform_cpu_count();
        pool->thread_limit = SW_MIN(cores, SW_MAX_WORKERS) - 1;
    }
    if (pool->thread_count < pool->thread_limit && sw_thread_start(&pool->threads[pool->thread_count], work, pool))
        pool->thread_count++;
}

bool sw_pool_submit(sw_pool *pool, size_t index)
{
    pthread_mutex_lock(&pool->mutex);
    SW_PUSH(pool->arena, &pool->queue, index);
    const bool healthy = !pool->failed, wake = pool->idle_threads > 0;
    if (!wake && pool->queue.count > 1)
        add_thread(pool);
    pthread_mutex_unlock(&pool->mutex);
    if (wake)
        pthread_cond_signal(&pool->changed);
    return healthy;
}

size_t sw_pool_backlog(sw_pool *pool)
{
    pthread_mutex_lock(&pool->mutex);
    const size_t waiting = pool->failed ? 0 : pool->queue.count - pool->taken;
    pthread_mutex_unlock(&pool->mutex);
    return waiting;
}

void sw_pool_help(sw_pool *pool)
{
    pthread_mutex_lock(&pool->mutex);
    run_next(pool, 0);
    pthread_mutex_unlock(&pool->mutex);
}

static void close_pool(sw_pool *pool, bool drop_waiting_jobs)
{
    pthread_mutex_lock(&pool->mutex);
    pool->closed = true;
    if (drop_waiting_jobs)
        pool->taken = pool->queue.count;
    pthread_cond_broadcast(&pool->changed);
    while (run_next(pool, 0))
        continue;
    pthread_mutex_unlock(&pool->mutex);
    while (pool->thread_count)
        sw_thread_join_soon(&pool->threads[--pool->thread_count]);
}

bool sw_pool_finish(sw_pool *pool, sw_error **err)
{
    close_pool(pool, false);
    return !pool->failed || sw_error_move(err, &pool->error);
}

void sw_pool_free(sw_pool *pool)
{
    if (!pool)
        return;
    close_pool(pool, true);
    pthread_cond_destroy(&pool->changed);
    pthread_mutex_destroy(&pool->mutex);
    sw_error_free(pool->error);
    sw_arena_free(pool->arena);
    free(pool);
}

bool sw_parallel_for_light(size_t count, size_t jobs_per_thread, sw_job_function *job, void *user, sw_error **err)
{
    SW_AUTO(sw_pool) pool = sw_pool_new(job, user);
    for (size_t i = 0; i < count; i++)
        SW_PUSH(pool->arena, &pool->queue, i);
    for (size_t i = 1; i < SW_MIN(count / jobs_per_thread, SW_MAX_WORKERS); i++)
        add_thread(pool);
    return sw_pool_finish(pool, err);
}

bool sw_parallel_for(size_t count, sw_job_function *job, void *user, sw_error **err)
{
    return sw_parallel_for_light(count, 1, job, user, err);
}

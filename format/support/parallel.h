/* Work spread over the machine's cores. */
#pragma once
#include "format/support/error.h"

enum { SW_MAX_WORKERS = 8 };

/* `worker` is below SW_MAX_WORKERS, and no two running jobs share one: it indexes per-thread scratch space. */
typedef bool sw_job_function(void *user, size_t index, size_t worker, sw_error **err);

/* Runs job(0) to job(count - 1), on the caller's thread too. After a failure no further job starts. */
SW_MUST_CHECK bool sw_parallel_for(size_t count, sw_job_function *job, void *user, sw_error **err);
/* For jobs so short that only `jobs_per_thread` of them repay the start of a thread. */
SW_MUST_CHECK bool sw_parallel_for_light(size_t count, size_t jobs_per_thread, sw_job_function *job, void *user,
                                         sw_error **err);

/* The same for jobs that become ready one by one, while the caller does something else. */
typedef struct sw_pool sw_pool;
sw_pool *sw_pool_new(sw_job_function *job, void *user);
bool sw_pool_submit(sw_pool *pool, size_t index);                 /* False once a job has failed. */
size_t sw_pool_backlog(sw_pool *pool);                            /* Jobs that have not started. */
void sw_pool_help(sw_pool *pool);                                 /* Runs one waiting job on the caller's thread. */
SW_MUST_CHECK bool sw_pool_finish(sw_pool *pool, sw_error **err); /* Helps until all are done. Call it once. */
void sw_pool_free(sw_pool *pool);                                 /* Drops the jobs that have not started. */
SW_DEFINE_AUTO(sw_pool, sw_pool_free)

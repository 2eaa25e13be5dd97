/* libswpm: find, declare, validate and call a project's skills from your own process.
 *
 * Data goes in and out as JSON in UTF-8. A function that returns a swpm_status always sets *json: to its answer after
 * SWPM_OK, and otherwise to {"code", "message", "hint"}, sometimes with details. Release it with swpm_free.
 *
 * Any number of threads may share a handle. The library prints nothing and installs no signal handler.
 * Build with `pkg-config --cflags --libs swpm`. */
#ifndef SWPM_H
#define SWPM_H

#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

/* The same numbers as the exit statuses of the `swpm` program. */
typedef enum {
    SWPM_OK = 0,
    SWPM_FAILED = 1,
    SWPM_USAGE = 2,
    SWPM_REFUSED = 3,           /* On trust, integrity or policy. */
    SWPM_INVALID_ARGUMENTS = 4, /* The error's "problems" say how to mend them. */
    SWPM_NEEDS_CONSENT = 5,     /* A confirmation or a grant. */
} swpm_status;

const char *swpm_version(void);
void swpm_free(char *json); /* Accepts NULL. */

typedef struct swpm swpm;

/* Zero means the default. */
typedef struct {
    const char *project; /* A folder in the project. The default is the working directory. */
    const char *home;    /* In place of $SWPM_HOME. */
    /* Warnings, and what skills write besides their results. For people, not for the model, and safe for a
     * terminal. Called on any thread. */
    void (*on_log)(void *user, const char *text);
    void *user;
} swpm_options;

/* `options` may be NULL. The answer is {"root": the project's folder}. Later installs are noticed without reopening. */
swpm_status swpm_open(const swpm_options *options, swpm **out, char **json);
/* Ends the warm workers. Every call must have returned and every job be finished. Accepts NULL. */
void swpm_close(swpm *handle);

/* The skill that wins `name`, verified on disk: its manifest, with its "path", "tier" and "instructions". */
swpm_status swpm_resolve(swpm *handle, const char *name, char **json);
/* The skills that best fit a task, best first: an array of objects with a "name", and a "tool" that is null when there
 * is nothing to call. A `limit` of 0 means 5. */
swpm_status swpm_find(swpm *handle, const char *task, size_t limit, char **json);
/* A JSON string for a system prompt. `mode` is "available" (also NULL), "brief", "tools-only" or "full". `task` may be
 * NULL. `budget` is in tokens, and 0 means any number. */
swpm_status swpm_context(swpm *handle, const char *task, const char *mode, size_t budget, char **json);
/* Tool declarations for a vendor, as `swpm tools --for` names them. `names` is a JSON array of skills, or NULL for
 * all that can be called. */
swpm_status swpm_declare(swpm *handle, const char *vendor, const char *names, char **json);
/* Checks arguments against a skill's schema, and runs nothing. The answer is null. */
swpm_status swpm_validate(swpm *handle, const char *skill, const char *arguments, char **json);

/* Set exactly one of `skill`, `chain` and `vendor`. Elsewhere zero means the default. */
typedef struct {
    const char *skill;     /* Calls this skill, and answers with its result. */
    const char *chain;     /* Runs this chain, and answers with its report. */
    const char *vendor;    /* `arguments` is this vendor's tool call. The answer is the vendor's tool result, which
                              also carries a failure of the call, so that the model can read it. */
    const char *arguments; /* A JSON object. */
    const char *secrets;   /* {"NAME": "value"}, for this call alone. */
    const char *grants;    /* {"network": true, "read": [PATH], "write": [PATH], "exec": [PROGRAM]}, likewise. */
    const char *task;      /* Calls with one task name share a cap and a check for repeats. */
    int timeout_seconds;
    bool dry_run;
    /* Asks your user about {"skill", "arguments", "text", "preview"?}. It may be called on another thread, but for
     * one question at a time. Without it, a call that needs a confirmation fails with "needs_confirmation". */
    bool (*confirm)(void *user, const char *question);
    void *user;
} swpm_request;

/* Validates, gates, runs in the sandbox and writes a receipt. Blocks until the skill has answered. */
swpm_status swpm_call(swpm *handle, const swpm_request *request, char **json);

/* The same without blocking. Copies `request`, and never returns NULL: failures come from swpm_job_finish. */
typedef struct swpm_job swpm_job;
swpm_job *swpm_job_start(swpm *handle, const swpm_request *request);
/* Becomes readable when the job has ended, for your poll loop. It is the job's. -1: the job has already ended. */
int swpm_job_fd(const swpm_job *job);
void swpm_job_cancel(swpm_job *job); /* Kills the skill. The job soon ends, with the code "cancelled". */
/* Waits for the job if it has not ended, and frees it. Call it once for every job. */
swpm_status swpm_job_finish(swpm_job *job, char **json);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif

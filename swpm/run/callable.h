/* Skills made ready to call: verified, with their schemas compiled and their grants read. They are kept for as long as
 * a few stats show that nothing has changed. Threads may share a shelf. */
#pragma once
#include "format/schema/schema.h"
#include "swpm/run/grants.h"
#include "swpm/run/limits.h"
#include "swpm/state/file_stamp.h"
#include <pthread.h>

/* It never changes. */
typedef struct {
    sw_subject subject;
    sw_schema *parameters, *returns; /* Either may be NULL. */
    sw_grants grants;
    sw_strings unanswered;
    sw_limits limits;
    sw_digest fingerprint; /* Of all the above that a worker depends on. */

    const char *grants_path;
    sw_file_stamp grants_stamp;
    unsigned config_changes;
    struct sw_snapshot *snapshot;
} sw_callable;

typedef struct {
    sw_project *project;
    pthread_mutex_t mutex; /* Also guards the project. */
    struct sw_snapshot *current;
} sw_shelf;

/* Give *out back with sw_shelf_return. When a skill is found and cannot run, *refused is its own name, to be freed. */
SW_MUST_CHECK bool sw_shelf_borrow(sw_shelf *shelf, const char *name, const sw_callable **out, char **refused,
                                   sw_error **err);
void sw_shelf_return(sw_shelf *shelf, const sw_callable *callable);
void sw_shelf_clear(sw_shelf *shelf);

/* Compiles the schemas of `callable->subject`, which then live in `arena`. */
SW_MUST_CHECK bool sw_callable_compile(sw_callable *callable, sw_arena *arena, sw_error **err);
/* A new object: `arguments` as the skill's schema is to judge them, without `confirmed`. */
SW_MUST_CHECK bool sw_callable_validate(const sw_callable *callable, const json_t *arguments, json_t **out,
                                        sw_error **err);
/* The line that the skill reads: the validated arguments, and what only the host may say. */
void sw_callable_write_input(const sw_callable *callable, json_t *arguments, bool confirmed, bool dry_run, sw_buf *out);

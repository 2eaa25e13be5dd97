/* From folders, packages and git repositories to releases in a registry, all of them or none. */
#pragma once
#include "swpm/sources/discover.h"
#include "swpm/sources/submit.h"

typedef struct {
    sw_strings sources;  /* As typed: a skill's folder, a folder of skills, a .swpkg or a git source. */
    sw_choice choice;    /* Among the skills of a source that has several. */
    const char *version; /* For those that have none. May be NULL. */
    const sw_secret_key *key;
    const sw_registry_config *registry;
    bool dry_run; /* Build and test, and send nothing. */
    /* Optional. Called for each skill that has tests, with a folder of its files. A failure stops all. */
    bool (*test)(void *user, const char *name, const char *folder, sw_error **err);
    void *user;
} sw_publish_options;

typedef SW_VEC(sw_change) sw_changes_sent;

/* *out, which is the arena's, has one change for each release, dependencies first. */
SW_MUST_CHECK bool sw_publish(sw_context *context, const sw_publish_options *options, sw_arena *arena,
                              sw_changes_sent *out, sw_error **err);

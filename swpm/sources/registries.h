/* Which registries there are: the project's, the user's, the site's and `local`. Reads configuration only. */
#pragma once
#include "format/support/clock.h"
#include "format/support/sha256.h"
#include "swpm/state/context.h"

#define SW_LOCAL_REGISTRY "local"
#define SW_LOCAL_FOLDER "local" /* In the data folder: that registry, and all that is remembered of it. */
#define SW_LOCAL_LOCATION SW_LOCAL_FOLDER "/registry"
#define SW_DEFAULT_MAX_AGE ((int64_t)30 * SW_DAY)

typedef enum { SW_REGISTRY_PROJECT, SW_REGISTRY_USER, SW_REGISTRY_SITE, SW_REGISTRY_EMBEDDED } sw_registry_origin;

typedef struct {
    const char *name;
    sw_registry_origin origin;
    const char *location; /* A URL or an absolute path, as it is recorded in a project. */
    bool has_identity;    /* False for `local`, whose keys differ by machine, and while one is being added. */
    sw_digest identity;
    /* The rest comes from the user's or the site's entry with the same identity, and never from a project. */
    const char *trusted_name;     /* That entry's name, which selects credentials. */
    const char *trusted_location; /* Its location, if any: used in place of the project's, which gets no credentials. */
    sw_strings mirrors;           /* When there are any, reads go to these, in order, and not to the location. */
    int64_t max_age;              /* Seconds that a head from the network stays fresh. */
    const char *ca_file;
} sw_registry_config;

typedef struct {
    SW_VEC(sw_registry_config) all; /* One for each name, in the order above. */
    const char *default_name;
} sw_registries;

/* `project_settings` is a parsed swpm.yaml and `project_root` its folder; both may be NULL. */
SW_MUST_CHECK bool sw_registries_load(sw_context *context, const json_t *project_settings, const char *project_root,
                                      sw_arena *arena, sw_registries *out, sw_error **err);
/* A NULL `name` is the default. An unknown one has the code "unknown_registry", and a near match. */
SW_MUST_CHECK bool sw_registries_find(const sw_registries *registries, const char *name, const sw_registry_config **out,
                                      sw_error **err);
const sw_registry_config *sw_registries_find_identity(const sw_registries *registries, const sw_digest *identity);

/* What people see and files hold: 64 hex digits. Parsing also takes "sha256:" before them. */
const char *sw_identity_text(sw_arena *arena, const sw_digest *identity);
SW_MUST_CHECK bool sw_identity_parse(const char *text, sw_digest *out, sw_error **err);

/* A URL without its closing slash, or an absolute path (from `base`, or the working directory when that is NULL). */
SW_MUST_CHECK bool sw_location_parse(const sw_context *context, const char *text, const char *base, sw_arena *arena,
                                     const char **out, sw_error **err);
/* Folds a registry's name as a skill's is. */
SW_MUST_CHECK bool sw_registry_name_parse(const char *text, sw_arena *arena, const char **out, sw_error **err);
SW_MUST_CHECK bool sw_max_age_parse(const char *text, int64_t *out, sw_error **err); /* A duration, or "never". */

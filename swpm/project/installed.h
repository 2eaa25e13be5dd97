/* One skill that a project can see: where it is, who it is, and whether it may be used. inventory.h gathers them. */
#pragma once
#include "format/support/map.h"
#include "keys/registry/revocations.h"
#include "swpm/project/copy.h"

typedef enum { SW_TIER_PROJECT, SW_TIER_EXTERNAL, SW_TIER_BUILTIN } sw_tier;

typedef struct sw_installed {
    const char *name;
    const char *version;     /* May be NULL. */
    const char *description; /* Never NULL. */
    sw_tier tier;
    const char *path; /* Its folder; absolute. */
    /* For a skill that swpm installed, in the project or with --global. Both NULL for one that lies in a folder. */
    const sw_record *record;
    const sw_prefix *prefix;
    const char *problem; /* Why it cannot be loaded, or NULL. */
    const char *drift;   /* What the lock says instead, or NULL. */
    sw_release_status status;

    struct sw_installed *hides;      /* The next of this name, in order of precedence. */
    struct sw_installed *hidden_by;  /* The winner. NULL for the winner itself. */
    struct sw_installed *takes_over; /* On a winner: the signed or builtin skill that it displaces, or NULL. */
    bool takeover_allowed;

    uint64_t stamp; /* Changes whenever its manifest may have. */
    /* The rest is for inventory's own functions. */
    const char *manifest, *content;
    sw_skill *skill;
    const char *watched_paths;
    uint64_t watched_fingerprint;
} sw_installed;

typedef SW_VEC(sw_installed *) sw_installed_list;

typedef struct {
    sw_project *project;
    sw_arena *arena;
    sw_prefix prefix, global_prefix;
    sw_installed_list all;     /* In order of precedence, hidden ones too. */
    sw_installed_list winners; /* Sorted by name. */
    sw_map by_name;
    sw_strings search_path; /* The folders of $SWPM_PATH, resolved. */
    sw_map revocations;     /* By registry. */
    const char *watched_paths;
    uint64_t watched_fingerprint;
} sw_inventory;

/* False for what is unreadable, revoked, not as locked or a takeover that was not allowed: nothing may run or offer it.
 * `err` may be NULL. */
bool sw_installed_is_offered(const sw_installed *skill, sw_error **err);
/* That, then the policy, then its files: an installed skill that was edited is refused, with the code "altered". */
SW_MUST_CHECK bool sw_installed_verify(sw_inventory *inventory, sw_installed *skill, sw_error **err);

/* Results belong to the inventory. The manifest comes from a cache, and lacks `instructions` and `warnings`. */
SW_MUST_CHECK bool sw_installed_skill(sw_inventory *inventory, sw_installed *skill, const sw_skill **out,
                                      sw_error **err);
/* Its content digest, as text. A skill that lies in a folder is hashed for it, once. */
SW_MUST_CHECK bool sw_installed_content(sw_inventory *inventory, sw_installed *skill, const char **out, sw_error **err);
const char *sw_installed_who(sw_inventory *inventory, const sw_installed *skill); /* See sw_record_who. */
SW_MUST_CHECK bool sw_installed_policy_subject(sw_inventory *inventory, sw_installed *skill, sw_policy_subject *out,
                                               sw_error **err);

/* "`pdf` in `PATH` (project) hides the builtin one in `PATH`" */
const char *sw_shadow_text(sw_arena *arena, const sw_installed *winner, const sw_installed *hidden);
const char *sw_tier_name(sw_tier tier); /* "project", "external", "builtin" */

/* Every skill that a project can see, in every tier, and which one wins each name.
 *
 * Opening it parses no manifest that has not changed, hashes only skills that share a name, and opens no socket. It
 * does not fail for a skill that is edited, missing, unreadable or revoked. One thread at a time may use it. */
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
    sw_map revocations; /* By registry. */
    const char *watched_paths;
    uint64_t watched_fingerprint;
} sw_inventory;

/* Works on a copy of `project`, so threads may share that. */
SW_MUST_CHECK bool sw_inventory_open(sw_project *project, sw_inventory **out, sw_error **err);
/* As the project would be with `planned` in its prefix. Shipped skills that nothing hides may be left out. */
SW_MUST_CHECK bool sw_inventory_preview(const sw_prefix *planned, sw_inventory **out, sw_error **err);
void sw_inventory_free(sw_inventory *inventory);
SW_DEFINE_AUTO(sw_inventory, sw_inventory_free)

/* The winner of a name as a person typed it. A name without its scope will do where only one skill has it.
 * Fails with "not_found" and a near match. */
SW_MUST_CHECK bool sw_inventory_find(sw_inventory *inventory, const char *name, sw_installed **out, sw_error **err);

/* False for what is unreadable, revoked or a takeover that was not allowed: nothing may run or offer it.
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

/* For processes that stay. Each costs a few stats, and is false when the inventory should be opened again: the first
 * after an install, a revocation, a consent or a new folder in a tier; the second also when a verified skill has been
 * touched. Both may be false needlessly just after a change. */
bool sw_inventory_is_current(const sw_inventory *inventory);
bool sw_installed_is_current(const sw_inventory *inventory, const sw_installed *skill);
/* Changes whenever the offered skills or their manifests may have: a key for caches. */
sw_digest sw_inventory_stamp(const sw_inventory *inventory);

/* "`pdf` in `PATH` (project) hides the builtin one in `PATH`" */
const char *sw_shadow_text(sw_arena *arena, const sw_installed *winner, const sw_installed *hidden);
const char *sw_tier_name(sw_tier tier); /* "project", "external", "builtin" */
/* The revocations that this user has seen from the record's registry, or from all of them for a package file. */
SW_MUST_CHECK bool sw_record_status(sw_context *context, const sw_record *record, sw_arena *arena, sw_map *seen,
                                    sw_release_status *out, sw_error **err);

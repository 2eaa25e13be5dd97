/* `.swpm/state`: the sealed record of what swpm has installed in a project, and of where each copy is. */
#pragma once
#include "format/lock.h"
#include "swpm/project/fingerprint.h"
#include "swpm/project/project.h"
#include "swpm/state/policy.h"
#include "swpm/state/seal.h"

#define SW_SKILLS_DIR "skills" /* In the prefix, in a project and among the shipped files. */

typedef enum {
    SW_COPY_EXACT,   /* The author's files. */
    SW_COPY_RENAMED, /* But for the `name` in SKILL.md, which is the folder's. */
    SW_COPY_STUB,    /* Only a generated SKILL.md. */
} sw_copy_form;

typedef struct {
    const char *path; /* From the project's root, or absolute when it is outside. */
    bool for_agent;   /* Otherwise it is the prefix's own. */
    sw_copy_form form;
    const char *written_digest; /* Of the SKILL.md that we wrote, unless the copy is exact. */
    uint64_t written_size;
    uint64_t fingerprint;
    const sw_glance *glance; /* Not stored. Of a new copy, from when it was in the stage. */
} sw_copy;

typedef struct {
    sw_pin pin;           /* Without its dependencies. */
    const char *identity; /* From a registry: its identity, or "local". */
    const char *signer;   /* Whoever signed it, in `local` too. */
    const char *git_host;
    const char *description;
    const char *permissions;  /* The kinds that it asks for, joined by commas. */
    const char *requirements; /* Python's, a line each. */
    const char *paths;        /* For fingerprints. */
    int64_t published_at, installed_at;
    bool shipped;    /* The very files that came with swpm. */
    bool for_agents; /* It has something that an agent can use. */
    struct {
        const char *file, *digest;
        uint64_t offset, length;
    } details;              /* See details.h. */
    SW_VEC(sw_copy) copies; /* The prefix's first. None for a revoked skill. */
} sw_record;

typedef struct {
    sw_project *project;
    bool believed;             /* There is a record, and this user's swpm wrote it. Otherwise all below is empty. */
    bool restarted;            /* Since it was written, so its fingerprints prove nothing. */
    const char *inputs;        /* The digest of the swpm.yaml and the lock that it answers. */
    const char *settings;      /* What an install needs of those two besides the skills, as JSON. */
    SW_VEC(sw_record) records; /* Sorted by name. */
} sw_prefix;

/* All of *out belongs to the arena. */
SW_MUST_CHECK bool sw_prefix_load(sw_project *project, sw_arena *arena, sw_prefix *out, sw_error **err);
void sw_prefix_write(const sw_prefix *prefix, sw_buf *out);
/* Seals what sw_prefix_write gave and puts it in place. Not synced: all of it can be made again. */
SW_MUST_CHECK bool sw_prefix_store(sw_project *project, sw_str text, sw_error **err);

const char *sw_prefix_inputs(sw_arena *arena, sw_str settings_text, sw_str lock_text); /* For sw_prefix.inputs. */
sw_record *sw_prefix_find(const sw_prefix *prefix, const char *name);                  /* NULL when absent. */
const char *sw_prefix_state_path(const sw_project *project, sw_arena *arena);
/* A skill's folder in `.swpm/skills`: its name, with `+` for the slash. */
const char *sw_prefix_folder_name(sw_arena *arena, const char *name);

const char *sw_permission_kinds(sw_arena *arena, const sw_skill *skill); /* For sw_record.permissions. */
sw_policy_subject sw_record_policy_subject(sw_arena *arena, const sw_record *record);
/* Who the skill is, for keying consents and grants: its registry and publisher, or its source. */
const char *sw_record_who(sw_arena *arena, const sw_record *record);

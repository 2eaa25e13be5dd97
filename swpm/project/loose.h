/* Skills that simply lie in a folder: a project's own `skills/`, those on SWPM_PATH, and the shipped ones. */
#pragma once
#include "format/skill.h"
#include "swpm/state/context.h"

typedef struct {
    const char *path; /* Absolute, with links resolved. */
    const char *name, *version, *description;
    const char *manifest; /* sw_skill_to_json's, as text. */
    const char *problem;  /* Why it cannot be loaded. Its folder then names it, and it has no manifest. */
    const char *inputs;   /* The files that it was loaded from, and their fingerprint. */
    uint64_t fingerprint;
} sw_loose_skill;
typedef SW_VEC(sw_loose_skill) sw_loose_skills;

/* Finds ROOT/NAME and ROOT/CATEGORY/NAME, or ROOT itself when that is a skill, in order of path. What has not changed
 * since the last look comes from the cache. A link that leaves `fence`, which may be NULL, is passed over with a
 * warning. All of *out belongs to the arena. */
SW_MUST_CHECK bool sw_loose_skills_find(sw_context *context, const char *root, const char *fence, sw_arena *arena,
                                        sw_loose_skills *out, sw_error **err);

typedef struct {
    const char *digest; /* As text. */
    const char *paths;  /* What it covers, and their fingerprint. */
    uint64_t fingerprint;
} sw_loose_content;

/* Hashes the folder, unless nothing in it has been touched since the last time. */
SW_MUST_CHECK bool sw_loose_content_find(sw_context *context, const char *folder, sw_arena *arena,
                                         sw_loose_content *out, sw_error **err);

/* For sw_folder_options.ignore: the folders that tools leave in a skill, and that are no part of it. */
bool sw_loose_is_tooling(void *user, const char *path, bool is_folder, bool *out, sw_error **err);

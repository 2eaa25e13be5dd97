/* What other installers have recorded: npm's `skills` (skills-lock.json) and apm (apm.yml, apm.lock.yaml). */
#pragma once
#include "format/support/json.h"

enum { SW_IMPORT_MAX_BYTES = 4 << 20 };

/* What to install from one source. */
typedef struct {
    const char *spec;   /* For sw_spec_parse. sw_import_read makes a path absolute. */
    const char *folder; /* Within a git source, or NULL. */
    const char *commit; /* What the other tool had pinned, or NULL. */
    sw_strings skills;  /* As for --skill. Empty: all of them. */
} sw_import_source;

/* A skill that `skills` has copied. */
typedef struct {
    const char *name;
    const char *hash; /* Its `computedHash`, or NULL. */
} sw_import_copy;

typedef struct {
    SW_VEC(sw_import_source) sources;
    SW_VEC(sw_import_copy) copies;
    sw_strings agents;   /* Ids of our table. */
    sw_strings left_out; /* What cannot be carried over, each with its reason. */
    sw_strings files;    /* Those that were read. */
    sw_strings displace; /* The other tool's links and unedited copies, which ours may replace. */
} sw_import;

/* Each adds to *out, whose texts belong to the arena. `lock_text` may be empty. */
SW_MUST_CHECK bool sw_import_skills_lock(sw_arena *arena, sw_str text, sw_import *out, sw_error **err);
SW_MUST_CHECK bool sw_import_apm(sw_arena *arena, sw_str text, sw_str lock_text, sw_import *out, sw_error **err);

/* For the two above. Returns false. */
static inline bool sw_import_refuse_version(uint64_t version, int newest, sw_error **err)
{
    sw_error_raise(err, SW_FAILED, "newer_format", "it has version %llu, and this swpm reads up to %d",
                   (unsigned long long)version, newest);
    return sw_error_hint(err, "upgrade swpm, or install each skill with `swpm install`");
}

/* Whether the folder still has the files that `skills` recorded as `hash`. */
bool sw_import_copy_is_unedited(const char *folder, const char *hash);

/* What other installers have recorded: npm's `skills` (skills-lock.json) and apm (apm.yml, apm.lock.yaml). */
#pragma once
#include "swpm/state/context.h"

enum { SW_IMPORT_MAX_BYTES = 4 << 20 };

/* What to install from one source. */
typedef struct {
    const char *spec;   /* For sw_spec_parse. A relative path starts at the folder of the file that was read. */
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
} sw_import;

/* Each adds to *out, whose texts belong to the arena. `lock_text` may be empty. */
SW_MUST_CHECK bool sw_import_skills_lock(sw_arena *arena, sw_str text, sw_import *out, sw_error **err);
SW_MUST_CHECK bool sw_import_apm(sw_arena *arena, sw_str text, sw_str lock_text, sw_import *out, sw_error **err);

/* Whether the folder still has the files that `skills` recorded as `hash`. */
bool sw_import_copy_is_unedited(const char *folder, const char *hash);

/* What `swpm diff` shows: edits to installed copies, and what an update would bring. Neither changes the project. */
#pragma once
#include "format/diff.h"
#include "swpm/project/install.h"

typedef struct {
    const char *name;
    const char *folder;      /* Of an edit: the copy that has it. NULL for an update. */
    const sw_change *update; /* NULL for an edit. */
    sw_tree_diff files;
} sw_skill_diff;
typedef SW_VEC(sw_skill_diff) sw_skill_diffs;

typedef struct {
    const char *name; /* NULL: every installed skill. */
    bool edits, updates;
} sw_diff_options;

/* With both kinds wanted, a source that cannot be reached is a warning, and sets *updates_unknown. All of *out belongs
 * to the arena. */
SW_MUST_CHECK bool sw_project_diff(sw_project *project, const sw_diff_options *options, sw_arena *arena,
                                   sw_skill_diffs *out, bool *updates_unknown, sw_error **err);

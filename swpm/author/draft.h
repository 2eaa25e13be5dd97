/* An author's skill as `check`, `build` and `publish` first meet it: its files, its model and their origin. */
#pragma once
#include "keys/release.h"
#include "swpm/state/context.h"

/* A skill on its way to a package. It lives in an arena, which also frees the tree of sw_draft_open. */
typedef struct {
    sw_tree *tree;
    sw_skill *skill;
    sw_provenance provenance;
} sw_draft;

/* The files of the folder that git does not ignore, their skill and their provenance. Safe on several threads. */
SW_MUST_CHECK bool sw_draft_open(const char *folder, sw_arena *arena, sw_draft *out, sw_error **err);

/* Gives the skill `version` (from --version; may be NULL) when it has none. With none at all: "no_version". */
SW_MUST_CHECK bool sw_draft_settle_version(sw_context *context, sw_draft *draft, const char *version, sw_arena *arena,
                                           sw_error **err);

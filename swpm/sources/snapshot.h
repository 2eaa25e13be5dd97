/* A git skill's files as one unsigned package, kept in the cache and in mirrors under its content digest. */
#pragma once
#include "format/package.h"
#include "swpm/sources/git.h"

typedef struct {
    /* The pin, as a lock holds it. `source.path` is the skill's own folder. */
    const char *name;
    sw_git_source source;
    const char *commit;
    sw_digest content;
    const char *file; /* Its path, which lasts as long as the arena. The same bytes are a mirror's blob. */
} sw_snapshot;

/* For a skill about to be pinned: packs `tree` into the cache, and sets `content` and `file`. On entry,
 * `content` is the lock's for this name, or zero. */
SW_MUST_CHECK bool sw_snapshot_take(sw_context *context, sw_arena *arena, sw_tree *tree, sw_snapshot *snapshot,
                                    sw_error **err);

/* Sets `file` for each pin: from the cache, else from a mirror, else from git with one fetch for each commit.
 * Files that git gives and that are not the pinned ones are refused, with the code "content_mismatch". */
SW_MUST_CHECK bool sw_snapshots_restore(sw_context *context, sw_arena *arena, sw_snapshot *snapshots, size_t count,
                                        sw_error **err);

/* The caller frees the tree, and compares the content digest of what it unpacks with the pin. `reader` may be NULL. */
sw_tree *sw_snapshot_tree(const sw_snapshot *snapshot, sw_package_reader *reader);

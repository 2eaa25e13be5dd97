/* The file of a snapshot: a package with a label in place of its envelope. It is streamed, and never held whole. */
#pragma once
#include "swpm/sources/body.h"
#include "swpm/sources/cache.h"

/* Packs `tree` into *out, which waits among the cache's downloads when it is large, and lists its files. */
SW_MUST_CHECK bool sw_snapshot_file_write(sw_tree *tree, sw_cache *cache, sw_arena *arena, sw_body *out,
                                          sw_file_list *files, sw_error **err);

/* Notices damage without inflating anything: only unpacking proves the content. *out borrows `body`.
 * Codes: "bad_package", "newer_format". */
SW_MUST_CHECK bool sw_snapshot_file_check(const sw_body *body, const sw_digest *content, sw_arena *arena,
                                          sw_package *out, sw_error **err);

/* Borrows `path`, which is open only during a walk: a project may have more git skills than a process has descriptors.
 * `reader` may be NULL. */
sw_tree *sw_snapshot_file_tree(const char *path, sw_package_reader *reader);

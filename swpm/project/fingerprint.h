/* A digest of what stat() says of some paths, which changes when any of them is touched. */
#pragma once
#include "format/file_list.h"

/* Lists of paths are joined by this, which no skill's path may hold. */
#define SW_PATH_SEPARATOR "\x1f"

enum { SW_NO_FINGERPRINT = 0, SW_FINGERPRINT_WANTED = 1 }; /* Neither holds for anything. */

/* Of `folder` and of `paths` below it (or, with no folder, absolute); a missing path counts too. A change within the
 * same tick of the clock would leave no trace, so, as in git, a path that has changed since `settled_before` gives
 * SW_NO_FINGERPRINT. */
uint64_t sw_fingerprint(int dir_fd, const char *folder, const char *paths, int64_t settled_before);

/* The same in two steps. Files that were just written are the quickest to stat, and their folder may be moved between
 * the steps. */
typedef struct {
    uint64_t sum;
    int64_t changed_at; /* The latest of its paths'. */
} sw_glance;
sw_glance sw_fingerprint_glance(int dir_fd, const char *folder, const char *paths);
uint64_t sw_fingerprint_finish(int dir_fd, const char *folder, sw_glance glance, int64_t settled_before);

/* True when nothing has been touched. */
bool sw_fingerprint_holds(int dir_fd, const char *folder, const char *paths, uint64_t fingerprint);

/* For `settled_before`. Take it before reading the files that the fingerprint is to stand for. */
int64_t sw_fingerprint_now(void);

/* The files of a sorted list, and the folders that hold them. */
const char *sw_fingerprint_paths(sw_arena *arena, const sw_file_list *files);

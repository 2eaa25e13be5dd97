/* Differences between two texts, and between two trees, as unified diffs. */
#pragma once
#include "format/tree.h"

enum { SW_DIFF_CONTEXT_LINES = 3, SW_DIFF_MAX_FILE_BYTES = 1 << 20, SW_DIFF_MAX_TOTAL_BYTES = 64 << 20 };

typedef struct {
    size_t added, removed; /* Lines. */
} sw_diff_counts;

/* Appends the hunks, with no file header: each line starts with `@`, a space, `-`, `+` or `\`. Not safe for a terminal.
 */
sw_diff_counts sw_diff_text(sw_str before, sw_str after, sw_buf *out);

typedef struct {
    sw_file_change change;
    const char *hunks; /* NULL for a binary file, or one beyond the limits above; else UTF-8. */
    sw_diff_counts lines;
} sw_file_diff;
typedef SW_VEC(sw_file_diff) sw_tree_diff;

/* One item for each file that differs, by path, leaving out added bytecode. Either tree may be NULL, for empty. */
SW_MUST_CHECK bool sw_diff_trees(sw_tree *before, sw_tree *after, sw_arena *arena, sw_tree_diff *out, sw_error **err);

/* What git knows of an author's folder: which files it ignores, and which commit they come from. */
#pragma once
#include "keys/release.h"

typedef struct sw_work_tree sw_work_tree;

/* Borrows `folder`, which is absolute and resolved. Outside a repository, or in a folder that one ignores, only the
 * folder's own .gitignore files count. *out belongs to the arena. */
SW_MUST_CHECK bool sw_work_tree_open(const char *folder, sw_arena *arena, sw_work_tree **out, sw_error **err);
/* For sw_folder_options.ignore. A tracked file is never left out. */
SW_MUST_CHECK bool sw_work_tree_ignores(void *work_tree, const char *path, bool is_folder, bool *out, sw_error **err);
/* Has that leave out the packages of the skill `name` in any folder, and not only at the top. */
void sw_work_tree_ignore_builds(sw_work_tree *work_tree, const char *name);
/* Zero without a commit. */
SW_MUST_CHECK bool sw_work_tree_provenance(sw_work_tree *work_tree, sw_provenance *out, sw_error **err);

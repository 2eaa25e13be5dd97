/* The files of one fetched commit, read from its objects, so that no filter or setting touches their bytes. */
#pragma once
#include "format/tree.h"
#include "swpm/sources/git_program.h"

enum { SW_GIT_MAX_FOLDERS = 100000, SW_GIT_MAX_FILE_BYTES = 256 << 20 };

typedef struct sw_git_commit sw_git_commit;

/* What a folder holds. A link counts as a file. */
typedef struct {
    sw_strings files, folders;
} sw_folder_listing;

/* `id` names a commit or a tag of one. Copies `clone`. *out and all that comes from it belong to the arena. */
SW_MUST_CHECK bool sw_git_commit_open(sw_arena *arena, const sw_git_clone *clone, const char *id, sw_git_commit **out,
                                      sw_error **err);
const char *sw_git_commit_id(const sw_git_commit *commit);

/* A missing folder has the code "not_found". */
SW_MUST_CHECK bool sw_git_commit_list(sw_git_commit *commit, const char *path, sw_folder_listing *out, sw_error **err);
/* Appends one file. False when it is not there or cannot be read. */
bool sw_git_commit_read(sw_git_commit *commit, const char *path, size_t max_bytes, sw_buf *out);
/* A link to something else in the commit gives a copy of that; any other link, and a submodule, is refused. */
SW_MUST_CHECK bool sw_git_commit_tree(sw_git_commit *commit, const char *path, sw_tree **out, sw_error **err);

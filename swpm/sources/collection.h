/* A place that holds skills in any layout: a folder on disk, or one commit of a git repository. */
#pragma once
#include "swpm/sources/git.h"
#include "swpm/sources/git_tree.h"

typedef struct sw_collection {
    sw_context *context;
    sw_arena *arena;
    const char *shown;     /* As a user would type it: the folder, or the repository and ref. */
    const char *start;     /* The folder within it that the source names; "" is the top. */
    const char *folder;    /* On disk, or NULL. */
    sw_git_commit *commit; /* Or NULL. */
    sw_git_target target;
} sw_collection;

/* A collection belongs to the arena, and so does all that is read from it. One thread at a time may use it. */
SW_MUST_CHECK bool sw_collection_open_folder(sw_context *context, sw_arena *arena, const char *path,
                                             sw_collection **out, sw_error **err);
/* Fetches `commit`, or when that is NULL, wherever `source` points today. */
SW_MUST_CHECK bool sw_collection_open_git(sw_context *context, sw_arena *arena, const sw_git_source *source,
                                          const char *commit, sw_collection **out, sw_error **err);

/* What was fetched: the settled source and its commit. NULL for a folder. */
const sw_git_target *sw_collection_target(const sw_collection *collection);

/* The files of the folder at `path` ("" is the top), with the bytes and executable bits that were committed. The
 * caller frees *out before the arena. A missing folder has the code "not_found". */
SW_MUST_CHECK bool sw_collection_tree(sw_collection *collection, const char *path, sw_tree **out, sw_error **err);
SW_MUST_CHECK bool sw_collection_list(sw_collection *collection, const char *path, sw_folder_listing *out,
                                      sw_error **err);
/* Appends the file `name` of the folder at `path`. False when it is not there or cannot be read. */
bool sw_collection_read(sw_collection *collection, const char *path, const char *name, sw_buf *out);

/* `folder/name`, or `name` at the top. */
const char *sw_collection_path(sw_collection *collection, const char *folder, const char *name);
/* Moves *path to the folder above it. False at the top. */
bool sw_collection_climb(sw_collection *collection, const char **path);

/* A large file of a fetched commit, read in pieces through the `git` program: libgit2 reads from a pack only whole. */
#pragma once
#include "format/tree.h"
#include "swpm/sources/git_program.h"

/* Visits `file`, whose bytes are those of the blob `id`. git starts only if the visitor reads them. */
SW_MUST_CHECK bool sw_git_stream_visit(const sw_git_clone *clone, const char *id, sw_tree_file file,
                                       const sw_tree_visitor *visitor, sw_error **err);

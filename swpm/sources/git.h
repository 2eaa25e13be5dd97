/* Git remotes, reached through the `git` program with the user's own credentials. */
#pragma once
#include "swpm/sources/git_refs.h"
#include "swpm/state/context.h"

/* Fetches one commit, without history, into a scratch repository that goes with the arena: `commit`, or when that
 * is NULL, wherever `source` points today. out->commit may name an annotated tag's object in place of its commit.
 * A name beats a range: `#v1` is the tag or branch `v1` if there is one, else the highest tag in 1.x.
 * Codes: "offline", "unreachable", "not_found". Callers outside this folder want sw_collection_open_git. */
SW_MUST_CHECK bool sw_git_fetch(sw_context *context, sw_arena *arena, const sw_git_source *source, const char *commit,
                                sw_git_target *out, const char **git_dir, sw_error **err);
/* Where `source` points today, with nothing fetched. A commit stands for itself, as it was typed. */
SW_MUST_CHECK bool sw_git_tip(sw_context *context, sw_arena *arena, const sw_git_source *source, const char **commit,
                              sw_error **err);

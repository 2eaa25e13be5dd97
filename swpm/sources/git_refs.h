/* Chooses among the refs that a remote lists. */
#pragma once
#include "swpm/sources/spec.h"

enum { SW_GIT_COMMIT_LENGTH = 40 };

typedef struct {
    sw_git_source source; /* Settled: record this one. */
    const char *commit;   /* 40 hex digits. */
    const char *tag;      /* The tag that a range chose, or NULL. */
} sw_git_target;

/* True for 40 hex digits, or when `abbreviated`, for 7 to 40. */
bool sw_git_is_commit(const char *text, bool abbreviated);

/* `listing` is what `git ls-remote` printed. *ref_name is the full name of the ref that was chosen, or NULL when the
 * source names a commit, which out->commit then holds as it was typed. */
SW_MUST_CHECK bool sw_git_refs_choose(sw_arena *arena, sw_str listing, const sw_git_source *source, sw_git_target *out,
                                      const char **ref_name, sw_error **err);

/* A git source, and its spellings. Parse what a user typed with spec.h, which tells them apart. */
#pragma once
#include "format/support/arena.h"
#include "format/support/error.h"

typedef struct {
    const char *repository; /* For swpm.yaml, the lock and messages: "github:o/r", or a URL with no credentials. */
    const char *url;        /* For git alone: it keeps any credentials that were typed. */
    const char *host;       /* In lower case, for policy. "" for a repository on this machine. */
    const char *ref;        /* A branch, tag, commit or version range. NULL follows the remote's default branch. */
    const char *path;       /* A folder of the repository; "" is its top. */
    bool unsettled;         /* From a tree URL: `ref` still holds "REF/folder", and only the remote's refs can tell. */
} sw_git_source;

/* `scheme://...`, with the folder and ref that a forge's web address holds. */
SW_MUST_CHECK bool sw_git_url_parse(sw_arena *arena, sw_str text, sw_git_source *out, sw_error **err);
/* `[user@]host:path[#ref]` */
SW_MUST_CHECK bool sw_git_scp_parse(sw_arena *arena, sw_str text, sw_git_source *out, sw_error **err);
/* `owner/repo[/folder][@skill][#ref]`. *skill_name is NULL without one. */
SW_MUST_CHECK bool sw_github_parse(sw_arena *arena, sw_str text, sw_git_source *out, const char **skill_name,
                                   sw_error **err);

/* Takes `./a/b/` and `a/b/SKILL.md` for `a/b`, and refuses a way out of the repository. */
SW_MUST_CHECK bool sw_git_folder_parse(sw_arena *arena, sw_str text, const char **out, sw_error **err);

/* The spellings of a git source, for spec.c. */
#pragma once
#include "swpm/sources/spec.h"

/* `scheme://...`, with the folder and ref that a forge's web address holds. */
SW_MUST_CHECK bool sw_git_url_parse(sw_arena *arena, sw_str text, sw_git_source *out, sw_error **err);
/* `[user@]host:path[#ref]` */
SW_MUST_CHECK bool sw_git_scp_parse(sw_arena *arena, sw_str text, sw_git_source *out, sw_error **err);
/* `owner/repo[/folder][@skill][#ref]` */
SW_MUST_CHECK bool sw_github_parse(sw_arena *arena, sw_str text, sw_spec *out, sw_error **err);

/* Takes `./a/b/` and `a/b/SKILL.md` for `a/b`, and refuses a way out of the repository. */
SW_MUST_CHECK bool sw_git_folder_parse(sw_arena *arena, sw_str text, const char **out, sw_error **err);

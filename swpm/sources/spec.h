/* What a user types to say where a skill comes from. Parsing uses no network. */
#pragma once
#include "swpm/sources/git_url.h"

enum { SW_SPEC_MAX_BYTES = 4096 };

typedef enum {
    SW_SPEC_REGISTRY, /* [scope/]name[@range] */
    SW_SPEC_FOLDER,
    SW_SPEC_PACKAGE, /* A .swpkg file. */
    SW_SPEC_GIT,
} sw_spec_kind;

typedef struct {
    sw_spec_kind kind;
    const char *name; /* Registry: as typed, not yet folded or checked. Git: the skill of `github:o/r@name`, or NULL. */
    const char *range; /* Registry: what follows the `@`, or NULL. */
    const char *path;  /* Folder and package: as typed, but for a leading `~/`. */
    sw_git_source git;
} sw_spec;

/* The texts of *out belong to the arena. Failures are usage errors. */
SW_MUST_CHECK bool sw_spec_parse(sw_arena *arena, const char *text, sw_spec *out, sw_error **err);

/* The same for text that has to name a git repository, such as a lock's. */
SW_MUST_CHECK bool sw_git_source_parse(sw_arena *arena, const char *text, sw_git_source *out, sw_error **err);
/* "github:o/r#v1": the repository and the ref, which parse back. The folder is recorded beside it. */
char *sw_git_source_text(sw_arena *arena, const sw_git_source *source);
/* The repository's own name, which names a nameless skill at its top. */
char *sw_git_source_name(sw_arena *arena, const sw_git_source *source);

/* For a registry name that was not found: "github:owner/repo" when it has that shape, else NULL. */
char *sw_spec_suggest_git(sw_arena *arena, const char *text);

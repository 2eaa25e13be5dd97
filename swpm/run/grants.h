/* What a skill may use beyond its own folders. The manifest asks; only the user, the site or the caller grants. */
#pragma once
#include "swpm/run/subject.h"

#define SW_TOLERATED "tolerate:" /* Among the declined, before a path. */

/* All of it lives in one arena. */
typedef struct {
    sw_permissions permissions; /* Paths are absolute, with links resolved. */
    json_t *env;                /* From name to value. */
    json_t *secrets;            /* From name to source: see secrets.h. */
    sw_strings declined;        /* What it is to run without, spelled as by sw_permissions_list. */
} sw_grants;

sw_grants sw_grants_empty(sw_arena *arena);
/* How `--without KIND` is spelled among the declined: unlike any path or program that a manifest can ask for.
 * NULL for what is no kind of permission. */
const char *sw_grants_whole_kind(const char *kind);
/* Absolute, with `~` and links resolved. With no `base` it is so already. */
const char *sw_grants_path(const sw_context *context, const char *base, const char *path, sw_arena *arena);
/* Adds a document of the form in call.h. Its paths are taken from `base`; with no `base` they are already resolved. */
SW_MUST_CHECK bool sw_grants_add(sw_grants *grants, const json_t *document, const sw_context *context, const char *base,
                                 sw_arena *arena, sw_error **err);
void sw_grants_merge(sw_grants *grants, const sw_grants *more, sw_arena *arena);
void sw_grants_subtract(sw_grants *grants, const sw_grants *less);
json_t *sw_grants_to_json(const sw_grants *grants);
/* "network", "read:PATH", ..., "env:NAME", "secret:NAME": never a value or a source. */
sw_strings sw_grants_list(const sw_grants *grants, sw_arena *arena);
/* `unconfined` is judged too. Reads the policy only when there is something to judge. */
SW_MUST_CHECK bool sw_grants_check_policy(const sw_grants *grants, bool unconfined, sw_project *project,
                                          sw_error **err);

/* Everything that the manifest asks for, with each variable to come from the environment. */
SW_MUST_CHECK bool sw_grants_asked(const sw_subject *subject, sw_arena *arena, sw_grants *out, sw_error **err);
/* The permissions that it asks for and that are neither granted nor declined, spelled as by sw_permissions_list. */
sw_strings sw_grants_unanswered(const sw_subject *subject, const sw_grants *grants, sw_arena *arena);
/* The flags of `swpm grant` for just these permissions, each after a space. */
const char *sw_grants_flags(const sw_subject *subject, const sw_strings *permissions, sw_arena *arena);
/* Whether the user accepts what it answers after being refused to `kind` ("read" or "write") this path. */
bool sw_grants_tolerate(const sw_grants *grants, const char *kind, const char *path);
/* Whether any permission of the same kind as `permission` is granted. */
bool sw_grants_have_kind(const sw_grants *grants, const char *permission);

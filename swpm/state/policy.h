/* What the site, the user and the project allow. Each level can only tighten: a thing must pass all three. */
#pragma once
#include "format/support/sha256.h"
#include "swpm/state/context.h"

typedef struct sw_policy sw_policy;

/* Reads `policy:` from both config.yaml files and from a parsed swpm.yaml, which may be NULL. *out is the arena's. */
SW_MUST_CHECK bool sw_policy_load(sw_context *context, const json_t *project_settings, sw_arena *arena,
                                  const sw_policy **out, sw_error **err);
bool sw_policy_is_empty(const sw_policy *policy);

typedef struct {
    const char *name;
    const char *content_digest; /* As the lock spells it. */
    const char *registry;       /* From a registry: its identity as sw_identity_text spells it, or "local". */
    const char *publisher;      /* When signed: the public key as the lock spells it. */
    const char *git_host;       /* From git: sw_git_source.host. */
    int64_t published;          /* From a registry: when it was logged. */
    sw_strings permissions;     /* The kinds that it asks for: "network", "read", "write", "exec", "secrets". */
    bool shipped;               /* It came with swpm, so only its permissions are judged. */
} sw_policy_subject;

/* Each refuses (exit 3) with the code "policy", naming the rule and the file that holds it. */
SW_MUST_CHECK bool sw_policy_check(const sw_policy *policy, const sw_policy_subject *subject, sw_error **err);
/* Before anything is fetched from there. */
SW_MUST_CHECK bool sw_policy_check_registry(const sw_policy *policy, const char *registry, sw_error **err);
SW_MUST_CHECK bool sw_policy_check_git(const sw_policy *policy, const char *git_host, sw_error **err);
/* For grants: the kinds above, and "unconfined". */
enum { SW_POLICY_KIND_COUNT = 6 };
extern const char *const sw_policy_kinds[SW_POLICY_KIND_COUNT];
SW_MUST_CHECK bool sw_policy_check_permission(const sw_policy *policy, const char *kind, sw_error **err);
/* Seconds, or 0. The resolver passes over younger releases. */
int64_t sw_policy_minimum_age(const sw_policy *policy);

/* The commands of swpm-registry, and what several of them share. */
#pragma once
#include "registry-server/admin/invocation.h"
#include "registry-server/store/store.h"

#define ADMIN_GROUP_RUN "Running a registry"
#define ADMIN_GROUP_PUBLISHERS "Publishers and names"
#define ADMIN_GROUP_KEYS "The registry's keys"

extern const sw_command admin_init, admin_status, admin_refresh, admin_check;
extern const sw_command admin_allow, admin_disallow, admin_assign, admin_revoke;
extern const sw_command admin_rotate, admin_new_epoch;
extern const sw_command admin_manual, admin_completions;

/* Opens the registry that the first operand names. Read any other file first: see store_open. */
SW_MUST_CHECK bool admin_open(const admin_invocation *invocation, store **out, sw_error **err);
/* Signs the drafts with the online key, and logs those that change something, which *logged then lists. */
SW_MUST_CHECK bool admin_log(store *registry, const sw_entry *drafts, size_t count, json_t *logged, sw_error **err);
/* What `status --json` prints. The caller owns *out. */
SW_MUST_CHECK bool admin_describe(store *registry, json_t **out, sw_error **err);

/* The revocation list: every yank, revocation and key rotation so far, in log order. It only grows. */
#pragma once
#include "format/support/map.h"
#include "keys/registry/entry.h"

#define SW_REVOCATIONS_MAX_BYTES (64 * SW_MIB)

typedef struct {
    sw_buf text; /* The file. Its memory goes with the arena. */
    sw_entries entries;
    sw_map releases, keys;
    sw_arena *arena;
} sw_revocations;

typedef enum { SW_RELEASE_LIVE, SW_RELEASE_YANKED, SW_RELEASE_REVOKED } sw_release_state;

typedef struct {
    sw_release_state state;
    const sw_entry *cause; /* With the reason and time. NULL when live. */
} sw_release_status;

/* Copies `text`, which may be empty. Checks no signature: a head vouches for the list. */
SW_MUST_CHECK bool sw_revocations_parse(sw_str text, sw_arena *arena, sw_revocations **out, sw_error **err);

/* `publisher` may be NULL when unknown. */
sw_release_status sw_revocations_status(const sw_revocations *list, const char *name, const char *version,
                                        const sw_public_key *publisher);
/* The entry of SW_LOG_KEY_REVOKE or SW_LOG_KEY_ROTATE about `key`, or NULL. */
const sw_entry *sw_revocations_find_key(const sw_revocations *list, sw_log_kind kind, const sw_public_key *key);
/* The key that stands for `key` after the rotations logged before `position`. */
sw_public_key sw_revocations_successor(const sw_revocations *list, const sw_public_key *key, uint64_t position);

/* Refuses, with the code "hidden_revocation", a list that lacks part of the text of an earlier one of its epoch. */
SW_MUST_CHECK bool sw_revocations_check_extends(const sw_revocations *list, sw_str earlier, sw_error **err);
bool sw_revocations_take(sw_log_kind kind); /* True for the kinds that belong in the list. */
bool sw_revocations_hold(const sw_revocations *list, const sw_entry *entry);
/* Adds an entry of such a kind, which must outlast the list. */
void sw_revocations_add(sw_revocations *list, const sw_entry *entry);

const char *sw_release_state_name(sw_release_state state); /* "live", "yanked", "revoked" */
/* `NAME@VERSION`, the same for versions that differ only after `+`. The caller frees it. */
char *sw_release_label(const char *name, const char *version);

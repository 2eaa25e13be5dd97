/* The history of one name, scope or key: its entries, who owned it after each, and whether each signer had the right.
 * Client and registry judge by these same rules. */
#pragma once
#include "keys/registry/revocations.h"
#include "keys/registry/root.h"

enum { SW_MAX_OWNERS = 64 };

/* Keys as they were named: each stands for its successor. */
typedef struct {
    const sw_public_key *items;
    size_t count;
} sw_owner_keys;

typedef struct sw_history {
    const char *subject;
    struct sw_history *scope; /* NULL unless the subject is a name in a scope. */
    sw_entries entries;
    SW_VEC(sw_owner_keys) owners; /* After each entry. */
    SW_VEC(sw_digest) digests;    /* Likewise, as far as a signature has needed them. */
} sw_history;

/* What the rules consult beyond the history itself. */
typedef struct {
    sw_arena *arena;
    sw_digest identity;
    const sw_root_chain *roots;
    sw_revocations *revocations;
} sw_authority;

/* The subject's own owners after its first `count` entries. */
sw_owner_keys sw_history_owners(const sw_history *history, size_t count);
/* True when `key` stands for one of them at a position in the log. */
bool sw_owner_keys_include(const sw_authority *authority, sw_owner_keys owners, const sw_public_key *key,
                           uint64_t position);

/* The entry's sequence numbers must be within the histories. */
sw_entry_binding sw_history_binding(const sw_authority *authority, sw_history *history, const sw_entry *entry);
SW_MUST_CHECK bool sw_history_check_signature(const sw_authority *authority, sw_history *history, const sw_entry *entry,
                                              sw_error **err);

/* That the entry is the next one of this history, and saw the scope as it then was. */
bool sw_history_is_next(const sw_history *history, const sw_entry *entry);
/* For such an entry. Refuses with the code "not_owner" or "key_retired". */
SW_MUST_CHECK bool sw_history_check_right(const sw_authority *authority, const sw_history *history,
                                          const sw_entry *entry, sw_error **err);
void sw_history_add(const sw_authority *authority, sw_history *history, const sw_entry *entry);

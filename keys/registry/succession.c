/* Whether a name passed from one publisher to another by its owners' own signatures.
 *
 * A stolen registry key can sign any history, so that a history obeys the rules proves nothing here. But a request is
 * signed together with all that went before it: the pinned key's first entry vouches for the owners of that day. From
 * there, trust passes only along additions and rotations that trusted keys signed. It does not pass through a revoked
 * key, whose thief could have signed them. */
#include "keys/registry/snapshot.h"

typedef struct {
    sw_ledger *ledger;
    sw_map keys; /* From a key's subject to the key. */
} circle;

static bool is_trusted(const circle *trusted, const sw_public_key *key)
{
    return sw_map_find(&trusted->keys, sw_subject_of_key(trusted->ledger->authority.arena, key)) != NULL;
}

/* The rotation as the key's own history has it, where its signature is checked. NULL for none. */
static bool find_rotation(sw_ledger *ledger, const sw_public_key *key, const sw_entry **out, sw_error **err)
{
    *out = NULL;
    const sw_entry *listed = sw_revocations_find_key(ledger->authority.revocations, SW_LOG_KEY_ROTATE, key);
    sw_history *history = NULL;
    if (!listed)
        return true;
    if (!sw_ledger_history(ledger, listed->subject, &history, err))
        return false;
    if (listed->sequence < history->entries.count &&
        sw_str_equal(history->entries.items[listed->sequence]->text, listed->text))
        *out = listed;
    return true;
}

static bool trust_with_successors(circle *trusted, const sw_public_key *key, sw_error **err)
{
    const sw_authority *authority = &trusted->ledger->authority;
    while (key && !is_trusted(trusted, key) &&
           !sw_revocations_find_key(authority->revocations, SW_LOG_KEY_REVOKE, key)) {
        sw_map_put(authority->arena, &trusted->keys, sw_subject_of_key(authority->arena, key), key);
        const sw_entry *rotation = NULL;
        if (!find_rotation(trusted->ledger, key, &rotation, err))
            return false;
        key = rotation ? &rotation->key : NULL;
    }
    return true;
}

static bool trust_owners(circle *trusted, sw_owner_keys owners, sw_error **err)
{
    SW_EACH (owner, &owners) {
        if (!trust_with_successors(trusted, owner, err))
            return false;
    }
    return true;
}

static bool trust_additions(circle *trusted, const sw_history *history, uint64_t from, uint64_t to, sw_error **err)
{
    for (uint64_t i = from; i < to; i++) {
        const sw_entry *entry = history->entries.items[i];
        if (entry->kind == SW_LOG_OWNER_ADD && is_trusted(trusted, &entry->signer) &&
            !trust_with_successors(trusted, &entry->key, err))
            return false;
    }
    return true;
}

static const sw_entry *first_release_by(const sw_history *history, const sw_public_key *key)
{
    SW_EACH (entry, &history->entries) {
        if ((*entry)->kind == SW_LOG_PUBLISH && sw_public_key_equal(&(*entry)->signer, key))
            return *entry;
    }
    return NULL;
}

bool sw_reader_publisher_follows(sw_reader *reader, const sw_public_key *pinned, const sw_entry *release, bool *follows,
                                 sw_error **err)
{
    *follows = sw_public_key_equal(pinned, &release->signer);
    if (*follows)
        return true;
    sw_history *history = NULL;
    if (!sw_ledger_history(reader->ledger, release->subject, &history, err))
        return false;
    const sw_authority *authority = &reader->ledger->authority;
    const sw_entry *anchor = first_release_by(history, pinned);
    if (!anchor || !sw_history_check_signature(authority, history, anchor, NULL))
        return true;
    if (release->sequence < anchor->sequence) {
        *follows = true;
        return true;
    }

    /* A scope's owners can add owners to its names, and never the other way round: so the scope goes first. */
    circle trusted = {.ledger = reader->ledger};
    if (!trust_owners(&trusted, sw_history_owners(history->scope, anchor->scope_sequence), err) ||
        !trust_owners(&trusted, sw_history_owners(history, anchor->sequence), err) ||
        !trust_with_successors(&trusted, pinned, err) ||
        (history->scope &&
         !trust_additions(&trusted, history->scope, anchor->scope_sequence, release->scope_sequence, err)) ||
        !trust_additions(&trusted, history, anchor->sequence, release->sequence, err))
        return false;
    *follows = is_trusted(&trusted, &release->signer);
    return true;
}

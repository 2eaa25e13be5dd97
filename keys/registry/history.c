/* The rules of ownership. */
#include "keys/registry/history.h"

sw_owner_keys sw_history_owners(const sw_history *history, size_t count)
{
    return history && count > 0 ? history->owners.items[count - 1] : (sw_owner_keys){0};
}

static bool stands_for(const sw_authority *authority, const sw_public_key *key, const sw_public_key *earlier,
                       uint64_t position)
{
    const sw_public_key successor = sw_revocations_successor(authority->revocations, earlier, position);
    return sw_public_key_equal(key, &successor);
}

bool sw_owner_keys_include(const sw_authority *authority, sw_owner_keys owners, const sw_public_key *key,
                           uint64_t position)
{
    SW_EACH (owner, &owners) {
        if (stands_for(authority, key, owner, position))
            return true;
    }
    return false;
}

static sw_digest digest_after(sw_arena *arena, sw_history *history, size_t count)
{
    if (count == 0)
        return (sw_digest){0};
    while (history->digests.count < count) {
        const sw_digest before = digest_after(arena, history, history->digests.count);
        const sw_str request = history->entries.items[history->digests.count]->request;
        sw_hasher hasher;
        sw_hasher_start(&hasher);
        sw_hasher_add(&hasher, before.bytes, sizeof before.bytes);
        sw_hasher_add(&hasher, request.data, request.length);
        SW_PUSH(arena, &history->digests, sw_hasher_finish(&hasher));
    }
    return history->digests.items[count - 1];
}

sw_entry_binding sw_history_binding(const sw_authority *authority, sw_history *history, const sw_entry *entry)
{
    sw_entry_binding binding = {.identity = authority->identity,
                                .history = digest_after(authority->arena, history, entry->sequence)};
    if (history->scope)
        binding.scope_history = digest_after(authority->arena, history->scope, entry->scope_sequence);
    return binding;
}

bool sw_history_check_signature(const sw_authority *authority, sw_history *history, const sw_entry *entry,
                                sw_error **err)
{
    const sw_entry_binding binding = sw_history_binding(authority, history, entry);
    return sw_entry_check_signature(entry, &binding, err);
}

/* True when exactly `count` of the entries come before `position`. */
static bool count_before_is(const sw_entries *entries, uint64_t position, uint64_t count)
{
    return count <= entries->count && (count == 0 || entries->items[count - 1]->position < position) &&
           (count == entries->count || entries->items[count]->position > position);
}

bool sw_history_is_next(const sw_history *history, const sw_entry *entry)
{
    const sw_entries none = {0};
    return sw_equal(entry->subject, history->subject) && entry->sequence == history->entries.count &&
           count_before_is(&history->entries, entry->position, entry->sequence) &&
           count_before_is(history->scope ? &history->scope->entries : &none, entry->position, entry->scope_sequence);
}

static bool claims_subject(const sw_history *history, const sw_entry *entry)
{
    return (entry->kind == SW_LOG_CLAIM || (entry->kind == SW_LOG_PUBLISH && !history->scope)) &&
           sw_history_owners(history, entry->sequence).count == 0;
}

static bool signer_owns(const sw_authority *authority, const sw_history *history, const sw_entry *entry)
{
    const sw_owner_keys own = sw_history_owners(history, entry->sequence);
    const sw_owner_keys of_scope = sw_history_owners(history->scope, entry->scope_sequence);
    return sw_owner_keys_include(authority, own, &entry->signer, entry->position) ||
           sw_owner_keys_include(authority, of_scope, &entry->signer, entry->position);
}

static bool signer_has_right(const sw_authority *authority, const sw_history *history, const sw_entry *entry)
{
    const bool by_operator = sw_root_chain_names_operator(authority->roots, &entry->signer);
    const bool by_subject = sw_public_key_equal(&entry->signer, &entry->subject_key);
    switch (entry->kind) {
    case SW_LOG_PUBLISH: return claims_subject(history, entry) || signer_owns(authority, history, entry);
    case SW_LOG_CLAIM: return claims_subject(history, entry);
    case SW_LOG_OWNER_ADD:
    case SW_LOG_OWNER_REMOVE: return signer_owns(authority, history, entry);
    case SW_LOG_YANK:
    case SW_LOG_UNYANK:
    case SW_LOG_REVOKE: return by_operator || signer_owns(authority, history, entry);
    case SW_LOG_KEY_ROTATE: return by_subject;
    case SW_LOG_KEY_REVOKE:
        return by_subject || by_operator || stands_for(authority, &entry->signer, &entry->subject_key, entry->position);
    case SW_LOG_ASSIGN:
    case SW_LOG_ALLOW:
    case SW_LOG_DISALLOW: return by_operator;
    case SW_LOG_SKIPPABLE: break;
    }
    return true;
}

static bool check_signer_is_current(const sw_authority *authority, const sw_entry *entry, sw_error **err)
{
    const sw_entry *revocation = sw_revocations_find_key(authority->revocations, SW_LOG_KEY_REVOKE, &entry->signer);
    const sw_entry *rotation = sw_revocations_find_key(authority->revocations, SW_LOG_KEY_ROTATE, &entry->signer);
    if (revocation && revocation->position < entry->position) {
        sw_error_refuse(err, "key_retired", "key %s is revoked: %s", sw_public_key_id(&entry->signer).text,
                        revocation->reason);
        return sw_error_hint(err, "another owner can add a new key, or the registry's operator can assign the name");
    }
    /* A key that was replaced can still be found stolen. */
    const bool revokes_itself =
        entry->kind == SW_LOG_KEY_REVOKE && sw_public_key_equal(&entry->signer, &entry->subject_key);
    if (rotation && rotation->position < entry->position && !revokes_itself) {
        sw_error_refuse(err, "key_retired", "key %s was replaced by key %s", sw_public_key_id(&entry->signer).text,
                        sw_public_key_id(&rotation->key).text);
        return sw_error_hint(err,
                             "sign with the new key: `swpm key list` shows it, and `swpm key default NAME` chooses it");
    }
    return true;
}

bool sw_history_check_right(const sw_authority *authority, const sw_history *history, const sw_entry *entry,
                            sw_error **err)
{
    if (!check_signer_is_current(authority, entry, err))
        return false;
    if (signer_has_right(authority, history, entry))
        return true;
    sw_error_refuse(err, "not_owner", "key %s does not own `%s`", sw_public_key_id(&entry->signer).text,
                    entry->subject);
    if (sw_subject_is_key(entry->subject))
        return false;
    return sw_error_hint(err, "an owner can run `swpm owner add %s %s`", entry->subject,
                         sw_public_key_text(&entry->signer).text);
}

/* The owners without whichever key `dropped` stands for, and with `added`. Either may be NULL. */
static sw_owner_keys change_owners(const sw_authority *authority, sw_owner_keys owners, const sw_public_key *dropped,
                                   const sw_public_key *added, uint64_t position)
{
    sw_public_key *keys = SW_ARENA_ARRAY(authority->arena, sw_public_key, owners.count + 1);
    size_t count = 0;
    SW_EACH (owner, &owners) {
        if (!dropped || !stands_for(authority, dropped, owner, position))
            keys[count++] = *owner;
    }
    if (added && count < SW_MAX_OWNERS)
        keys[count++] = *added;
    return (sw_owner_keys){keys, count};
}

void sw_history_add(const sw_authority *authority, sw_history *history, const sw_entry *entry)
{
    sw_owner_keys owners = sw_history_owners(history, history->entries.count);
    if (claims_subject(history, entry))
        owners = (sw_owner_keys){&entry->signer, 1};
    else if (entry->kind == SW_LOG_ASSIGN)
        owners = (sw_owner_keys){&entry->key, 1};
    else if (entry->kind == SW_LOG_OWNER_ADD)
        owners = change_owners(authority, owners, NULL, &entry->key, entry->position);
    else if (entry->kind == SW_LOG_OWNER_REMOVE)
        owners = change_owners(authority, owners, &entry->key, NULL, entry->position);
    SW_PUSH(authority->arena, &history->entries, entry);
    SW_PUSH(authority->arena, &history->owners, owners);
}

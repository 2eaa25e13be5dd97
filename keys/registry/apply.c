/* What may enter a log. */
#include "keys/registry/apply.h"

/* The operator's latest word on a key, or NULL. */
static const sw_entry *latest_verdict(const sw_history *history)
{
    for (size_t i = history->entries.count; i-- > 0;) {
        const sw_entry *entry = history->entries.items[i];
        if (entry->kind == SW_LOG_ALLOW || entry->kind == SW_LOG_DISALLOW)
            return entry;
    }
    return NULL;
}

typedef enum { NEVER_ALLOWED, DISALLOWED, ALLOWED } admission;

static bool admission_of(sw_ledger *ledger, const char *subject, admission *out, sw_error **err)
{
    sw_history *history = NULL;
    if (!sw_ledger_history(ledger, subject, &history, err))
        return false;
    const sw_entry *verdict = latest_verdict(history);
    if (verdict)
        *out = verdict->kind == SW_LOG_ALLOW ? ALLOWED : DISALLOWED;
    else
        *out = NEVER_ALLOWED;
    return true;
}

/* The word on the key itself decides. Without one, it is enough that the registry is open, or that the key replaced an
 * allowed one. */
static bool find_admission(sw_ledger *ledger, const sw_public_key *key, admission *out, sw_error **err)
{
    sw_arena *arena = ledger->authority.arena;
    if (!admission_of(ledger, sw_subject_of_key(arena, key), out, err))
        return false;
    if (*out != NEVER_ALLOWED)
        return true;
    if (!admission_of(ledger, SW_SUBJECT_ANYONE, out, err))
        return false;

    /* Going back through the log, a key's predecessors come after it. */
    sw_map heirs = {0};
    sw_map_put(arena, &heirs, sw_subject_of_key(arena, key), key);
    const sw_entries *list = &ledger->authority.revocations->entries;
    for (size_t i = list->count; i-- > 0 && *out != ALLOWED;) {
        const sw_entry *rotation = list->items[i];
        if (rotation->kind != SW_LOG_KEY_ROTATE || !sw_map_find(&heirs, sw_subject_of_key(arena, &rotation->key)))
            continue;
        admission inherited = NEVER_ALLOWED;
        if (!admission_of(ledger, rotation->subject, &inherited, err))
            return false;
        if (inherited == NEVER_ALLOWED)
            sw_map_put(arena, &heirs, rotation->subject, rotation);
        *out = SW_MAX(*out, inherited);
    }
    return true;
}

/* Only an allowed key adds skills. One that once was allowed can still be retired, and owners can always withdraw. */
static bool check_admission(sw_ledger *ledger, const sw_entry *entry, sw_error **err)
{
    admission needed = NEVER_ALLOWED;
    if (entry->kind == SW_LOG_PUBLISH || entry->kind == SW_LOG_CLAIM)
        needed = ALLOWED;
    else if (entry->kind == SW_LOG_KEY_ROTATE || entry->kind == SW_LOG_KEY_REVOKE)
        needed = sw_root_chain_names_operator(ledger->authority.roots, &entry->signer) ? NEVER_ALLOWED : DISALLOWED;
    admission found = NEVER_ALLOWED;
    if (needed != NEVER_ALLOWED && !find_admission(ledger, &entry->signer, &found, err))
        return false;
    if (found >= needed)
        return true;
    sw_error_refuse(err, "not_allowed", "key %s is not allowed to publish to this registry",
                    sw_public_key_id(&entry->signer).text);
    return sw_error_hint(err, "its operator can run `swpm-registry allow DIR %s`",
                         sw_public_key_text(&entry->signer).text);
}

static bool names_owner(const sw_ledger *ledger, const sw_history *history, const sw_entry *entry)
{
    return sw_owner_keys_include(&ledger->authority, sw_history_owners(history, history->entries.count), &entry->key,
                                 entry->position);
}

static bool changes_nothing(const sw_ledger *ledger, const sw_history *history, const sw_entry *entry)
{
    const sw_revocations *list = ledger->authority.revocations;
    const sw_entry *earlier = NULL;
    sw_release_state state = SW_RELEASE_LIVE;
    if (entry->version) {
        earlier = sw_ledger_find_release(ledger, entry->subject, entry->version);
        state = sw_revocations_status(list, entry->subject, entry->version, NULL).state;
    }
    switch (entry->kind) {
    case SW_LOG_PUBLISH: return earlier && sw_digest_equal(&earlier->content_digest, &entry->content_digest);
    case SW_LOG_YANK: return state != SW_RELEASE_LIVE;
    case SW_LOG_UNYANK: return earlier && state == SW_RELEASE_LIVE;
    case SW_LOG_REVOKE: return state == SW_RELEASE_REVOKED;
    case SW_LOG_OWNER_ADD: return names_owner(ledger, history, entry);
    case SW_LOG_ASSIGN:
        return names_owner(ledger, history, entry) && sw_history_owners(history, history->entries.count).count == 1;
    case SW_LOG_KEY_ROTATE:
        earlier = sw_revocations_find_key(list, SW_LOG_KEY_ROTATE, &entry->subject_key);
        return sw_public_key_equal(earlier ? &earlier->key : &entry->subject_key, &entry->key);
    case SW_LOG_KEY_REVOKE: return sw_revocations_find_key(list, SW_LOG_KEY_REVOKE, &entry->subject_key) != NULL;
    case SW_LOG_ALLOW:
    case SW_LOG_DISALLOW: earlier = latest_verdict(history); return earlier && earlier->kind == entry->kind;
    default: return false;
    }
}

static bool check_version(const sw_ledger *ledger, const sw_entry *entry, sw_error **err)
{
    const sw_entry *release = sw_ledger_find_release(ledger, entry->subject, entry->version);
    if (entry->kind == SW_LOG_PUBLISH && release) {
        sw_error_refuse(err, "version_exists", "`%s` %s is already published, with other content", entry->subject,
                        release->version);
        return sw_error_hint(err, "a version is never replaced; raise the `version` in its " SW_MANIFEST_FILE
                                  " or " SW_SKILL_FILE ", or without one, --version");
    }
    if (entry->kind != SW_LOG_PUBLISH && !release)
        return sw_error_raise(err, SW_FAILED, "not_found", "`%s` has no version %s", entry->subject, entry->version);
    const sw_revocations *list = ledger->authority.revocations;
    if (entry->kind == SW_LOG_UNYANK &&
        sw_revocations_status(list, entry->subject, entry->version, &release->signer).state == SW_RELEASE_REVOKED)
        return sw_error_refuse(err, "revoked", "`%s` %s is revoked, which is final", entry->subject, entry->version);
    return true;
}

static bool check_removal(const sw_ledger *ledger, const sw_history *history, const sw_entry *entry, sw_error **err)
{
    const sw_key_text id = sw_public_key_id(&entry->key);
    if (!names_owner(ledger, history, entry)) {
        sw_error_raise(err, SW_FAILED, "not_found", "key %s is not among the owners of `%s`", id.text, entry->subject);
        return history->scope && sw_error_hint(err, "a scope's owners are removed from `%s`", history->scope->subject);
    }
    const sw_revocations *list = ledger->authority.revocations;
    const sw_owner_keys owners = sw_history_owners(history, history->entries.count);
    SW_EACH (owner, &owners) {
        const sw_public_key current = sw_revocations_successor(list, owner, entry->position);
        if (!sw_public_key_equal(&current, &entry->key) && !sw_revocations_find_key(list, SW_LOG_KEY_REVOKE, &current))
            return true;
    }
    if (history->scope)
        return true;
    sw_error_refuse(err, "last_owner", "key %s is the last owner of `%s`", id.text, entry->subject);
    return sw_error_hint(err, "add another owner first");
}

static bool check_new_key(const sw_ledger *ledger, const sw_history *history, const sw_entry *entry, sw_error **err)
{
    const sw_revocations *list = ledger->authority.revocations;
    if (sw_revocations_find_key(list, SW_LOG_KEY_ROTATE, &entry->key) ||
        sw_revocations_find_key(list, SW_LOG_KEY_REVOKE, &entry->key))
        return sw_error_refuse(err, "key_retired", "key %s has been replaced or revoked",
                               sw_public_key_id(&entry->key).text);
    if (entry->kind == SW_LOG_OWNER_ADD && sw_history_owners(history, history->entries.count).count == SW_MAX_OWNERS)
        return sw_error_refuse(err, "too_many_owners", "`%s` has %d owners, which is the most", entry->subject,
                               SW_MAX_OWNERS);
    return true;
}

static bool check_effect(const sw_ledger *ledger, const sw_history *history, const sw_entry *entry, sw_error **err)
{
    if (entry->version)
        return check_version(ledger, entry, err);
    if (entry->kind == SW_LOG_OWNER_REMOVE)
        return check_removal(ledger, history, entry, err);
    if (entry->kind == SW_LOG_OWNER_ADD || entry->kind == SW_LOG_ASSIGN || entry->kind == SW_LOG_KEY_ROTATE)
        return check_new_key(ledger, history, entry, err);
    return true;
}

/* That the signer asked for this, here and now. */
static bool check_request(sw_ledger *ledger, sw_history *history, const sw_entry *entry, sw_error **err)
{
    if (!sw_history_is_next(history, entry)) {
        sw_error_raise(err, SW_FAILED, "conflict", "`%s` has changed since this request was signed", entry->subject);
        return sw_error_hint(err, "run the command again");
    }
    if (!sw_history_check_signature(&ledger->authority, history, entry, err))
        return false;
    if (llabs(entry->logged_at - entry->signed_at) > SW_REQUEST_LIFETIME_SECONDS) {
        sw_error_refuse(err, "expired", "the request was signed at %s, and the registry's time is %s",
                        sw_time_text(entry->signed_at).text, sw_time_text(entry->logged_at).text);
        return sw_error_hint(err, "a request lasts for an hour; check this machine's clock");
    }
    return true;
}

/* A list past its limit would shut every client out. Yanks stop early, to leave room for revocations, and publishers'
 * revocations stop before the operator's: on an open registry anyone can make keys and revoke them. */
static bool check_room(const sw_ledger *ledger, const sw_entry *entry, sw_error **err)
{
    size_t quarters = 2;
    if (entry->kind == SW_LOG_REVOKE || entry->kind == SW_LOG_KEY_REVOKE)
        quarters = sw_root_chain_names_operator(ledger->authority.roots, &entry->signer) ? 4 : 3;
    const size_t limit = SW_REVOCATIONS_MAX_BYTES / 4 * quarters - 2 * (size_t)SW_ENTRY_MAX_BYTES;
    if (sw_revocations_take(entry->kind) && ledger->authority.revocations->text.length > limit)
        return sw_error_refuse(err, "list_full", "the registry's revocation list is full");
    return true;
}

static bool check_entry(sw_ledger *ledger, sw_history *history, const sw_entry *entry, sw_error **err)
{
    if (!check_request(ledger, history, entry, err))
        return false;
    const bool needs_release_or_owner = entry->kind != SW_LOG_PUBLISH && entry->kind != SW_LOG_CLAIM &&
                                        entry->kind != SW_LOG_ASSIGN && entry->kind != SW_LOG_SKIPPABLE;
    if (needs_release_or_owner && !sw_subject_is_key(entry->subject) && history->entries.count == 0 &&
        !(history->scope && entry->kind == SW_LOG_OWNER_ADD))
        return sw_error_raise(err, SW_FAILED, "not_found", "the registry has no `%s`", entry->subject);

    /* Whoever repeats a publication, or the retirement of a key, learns that it is done, with or without the right. */
    const bool idle = changes_nothing(ledger, history, entry);
    const bool needs_right = !idle || !(entry->kind == SW_LOG_PUBLISH || sw_subject_is_key(entry->subject));
    if (needs_right &&
        (!sw_history_check_right(&ledger->authority, history, entry, err) || !check_admission(ledger, entry, err)))
        return false;
    if (idle)
        return sw_error_raise(err, SW_FAILED, "no_change", "this `%s` of `%s` would change nothing",
                              sw_log_kind_name(entry->kind), entry->subject);
    return check_effect(ledger, history, entry, err) && check_room(ledger, entry, err);
}

bool sw_ledger_apply(sw_ledger *ledger, sw_str text, const sw_entry **out, sw_error **err)
{
    sw_entry *entry = NULL;
    sw_history *history = NULL;
    if (!sw_entry_parse(text, ledger->size, ledger->authority.arena, &entry, err) ||
        !sw_ledger_history(ledger, entry->subject, &history, err) || !check_entry(ledger, history, entry, err))
        return false;
    *out = entry;
    return sw_ledger_append(ledger, history, entry, err);
}

bool sw_ledger_apply_draft(sw_ledger *ledger, const sw_entry *draft, const sw_secret_key *key, int64_t now,
                           const sw_entry **out, sw_error **err)
{
    sw_history *history = NULL;
    if (!sw_ledger_history(ledger, draft->subject, &history, err))
        return false;
    sw_entry next = *draft;
    next.sequence = history->entries.count;
    next.scope_sequence = history->scope ? history->scope->entries.count : 0;
    next.signed_at = now;

    sw_arena *arena = ledger->authority.arena;
    const sw_entry_binding binding = sw_history_binding(&ledger->authority, history, &next);
    return sw_ledger_apply(ledger, sw_entry_text(arena, now, sw_entry_sign(arena, &next, &binding, key)), out, err);
}

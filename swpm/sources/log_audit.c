/* Replays a registry's log, and picks out what concerns this user. */
#include "swpm/sources/log_audit.h"
#include "format/name.h"
#include "keys/registry/replay.h"
#include "swpm/sources/registry_memory.h"
#include "swpm/state/keyring.h"

typedef struct {
    sw_arena *arena;
    sw_keyring_entries keys;
    sw_map subjects; /* The names, scopes and keys that are or were this user's. */
    sw_log_report *report;
} auditor;

static bool is_my_key(const auditor *audit, const sw_public_key *key)
{
    SW_EACH (mine, &audit->keys) {
        if (sw_public_key_equal(&mine->key, key))
            return true;
    }
    return false;
}

static bool concerns_me(const auditor *audit, const sw_entry *entry)
{
    if (sw_subject_is_key(entry->subject) && is_my_key(audit, &entry->subject_key))
        return true;
    sw_str scope = sw_name_scope(entry->subject);
    scope.length += scope.length > 0; /* As a subject, with its slash. */
    return is_my_key(audit, &entry->key) || sw_map_find(&audit->subjects, entry->subject) ||
           (!sw_subject_is_key(entry->subject) && scope.length > 0 && sw_map_get(&audit->subjects, scope));
}

static bool visit(void *user, const sw_entry *entry, sw_error **err)
{
    auditor *audit = user;
    sw_log_report *report = audit->report;
    report->releases += entry->kind == SW_LOG_PUBLISH;
    report->revocations += entry->kind == SW_LOG_REVOKE || entry->kind == SW_LOG_KEY_REVOKE;
    const bool by_my_key = is_my_key(audit, &entry->signer);
    if (!by_my_key && !concerns_me(audit, entry))
        return true;
    sw_entry *kept = NULL;
    const sw_str text = {sw_arena_str(audit->arena, entry->text), entry->text.length};
    if (!sw_entry_parse(text, entry->position, audit->arena, &kept, err))
        return false;
    sw_map_put(audit->arena, &audit->subjects, kept->subject, kept);
    SW_PUSH(audit->arena, &report->mine, (sw_log_finding){kept, by_my_key});
    return true;
}

static bool replay(void *user, sw_reader *reader, sw_error **err)
{
    auditor *audit = user;
    const sw_registry_state *state = sw_reader_state(reader);
    audit->subjects = (sw_map){0};
    *audit->report =
        (sw_log_report){.identity = state->identity, .checkpoint = state->checkpoint, .signed_at = state->signed_at};
    return sw_registry_replay(reader, visit, audit, err);
}

bool sw_log_audit(sw_context *context, const sw_registry_config *registry, sw_arena *arena, sw_log_report *out,
                  sw_error **err)
{
    auditor audit = {.arena = arena, .report = out};
    SW_AUTO(sw_client) client = sw_client_new(context, registry, NULL);
    if (!sw_keyring_list(context, arena, &audit.keys, err) || !sw_client_read(client, replay, &audit, err))
        return false;
    out->location = sw_arena_text(arena, sw_client_location(client));
    return sw_registry_evidence_list(context, &out->identity, arena, &out->evidence, err);
}

json_t *sw_log_report_to_json(const sw_log_report *report)
{
    json_t *mine = json_array();
    SW_EACH (finding, &report->mine) {
        json_t *entry = sw_entry_to_json(finding->entry);
        json_object_set_new(entry, "by_my_key", json_boolean(finding->by_my_key));
        json_array_append_new(mine, entry);
    }
    return json_pack("{sssosssIsIsIsIsoso}", "id", sw_digest_hex(&report->identity).text, "location",
                     sw_json_from_text(report->location), "signed_at", sw_time_text(report->signed_at).text, "epoch",
                     (json_int_t)report->checkpoint.epoch, "entries", (json_int_t)report->checkpoint.size, "releases",
                     (json_int_t)report->releases, "revocations", (json_int_t)report->revocations, "mine", mine,
                     "evidence", sw_json_from_strings(&report->evidence));
}

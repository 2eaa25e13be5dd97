/* What several commands of swpm-registry share. */
#include "registry-server/admin/commands.h"
#include "format/support/file.h"
#include "format/support/json.h"
#include "keys/registry/snapshot.h"
#include "registry-server/store/commit.h"

bool admin_open(const admin_invocation *invocation, store **out, sw_error **err)
{
    return store_open(invocation->arguments->operands.items[0], invocation->arena, out, err);
}

bool admin_log(store *registry, const sw_entry *drafts, size_t count, json_t *logged, sw_error **err)
{
    store_change change;
    const sw_secret_key *key = NULL;
    if (!store_lock(registry, err) || !store_change_begin(registry, &change, err) ||
        !store_load_key(registry, STORE_ONLINE_ROLE, &sw_reader_state(change.reader)->online_key, &key, err))
        return false;
    for (size_t i = 0; i < count; i++) {
        SW_AUTO(sw_error) refusal = NULL;
        const sw_entry *entry = NULL;
        if (!sw_writer_apply_draft(change.writer, &drafts[i], key, sw_clock_now(), &entry, &refusal)) {
            if (!sw_error_is(refusal, "no_change"))
                return sw_error_move(err, &refusal);
            continue;
        }
        if (!store_change_record(&change, entry, SW_STR(""), SW_STR(""), err))
            return false;
        json_array_append_new(logged, sw_entry_to_json(entry));
    }
    return change.items.count == 0 || store_change_commit(&change, err);
}

bool admin_describe(store *registry, json_t **out, sw_error **err)
{
    sw_reader *reader = NULL;
    sw_entries verdicts;
    if (!store_read_level(registry, &reader, err) || !sw_reader_history(reader, SW_SUBJECT_ANYONE, &verdicts, err))
        return false;
    const sw_registry_state *state = sw_reader_state(reader);
    const sw_public_key *root_key = &sw_root_chain_newest(&reader->roots)->root_key;
    const bool open = verdicts.count > 0 && verdicts.items[verdicts.count - 1]->kind == SW_LOG_ALLOW;
    SW_AUTO_BUF sw_buf verifier = {0};
    sw_note_write_verifier(sw_checkpoint_origin(&state->identity, state->checkpoint.epoch).text, &state->online_key,
                           &verifier);

    *out = json_pack("{ss sI sI sI ss sb ss ss ss}", "identity", sw_digest_hex(&state->identity).text, "entries",
                     (json_int_t)state->checkpoint.size, "epoch", (json_int_t)state->checkpoint.epoch, "root",
                     (json_int_t)state->root_version, "signed", sw_time_text(state->signed_at).text, "open", open,
                     "root_key", sw_public_key_text(root_key).text, "online_key",
                     sw_public_key_text(&state->online_key).text, "log_verifier", verifier.data);
    const char *root_key_file = store_key_path(registry, STORE_ROOT_ROLE, root_key);
    sw_json_set_text(*out, "directory", registry->directory);
    sw_json_set_text(*out, "private", registry->is_mirror ? NULL : registry->private_path);
    sw_json_set_text(*out, "root_key_file", sw_file_exists(AT_FDCWD, root_key_file) ? root_key_file : NULL);
    return true;
}

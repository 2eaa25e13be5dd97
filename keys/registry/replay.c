/* The audit of a whole log. */
#include "keys/registry/replay.h"
#include "keys/registry/apply.h"
#include "keys/registry/snapshot.h"
#include <inttypes.h>

typedef struct {
    sw_ledger *ledger;
    sw_entry_visit *visit;
    void *user;
} replay;

static bool replay_bundle(void *user, const sw_bundle *bundle, sw_error **err)
{
    const replay *run = user;
    for (unsigned i = 0; i < bundle->tile.width; i++) {
        const sw_str text = {sw_arena_str(run->ledger->authority.arena, bundle->entries[i]), bundle->entries[i].length};
        const sw_entry *entry = NULL;
        if (!sw_ledger_apply(run->ledger, text, &entry, err)) {
            if (err && !sw_error_is(*err, "newer_format")) {
                sw_error_reclassify(err, SW_REFUSED, "bad_log");
                sw_error_hint(err, "the registry logged what it must refuse; tell whoever runs it");
            }
            return sw_error_wrap(err, "entry %" PRIu64 " of the log breaks its rules", run->ledger->size);
        }
        if (run->visit && !run->visit(run->user, entry, err))
            return false;
    }
    return true;
}

bool sw_registry_replay(sw_reader *reader, sw_entry_visit *visit, void *user, sw_error **err)
{
    SW_AUTO(sw_arena) arena = sw_arena_new();
    sw_fetcher fetcher = sw_fetcher_fork(&reader->fetcher, arena);
    const sw_head empty = sw_head_empty(&reader->roots);
    replay run = {.visit = visit, .user = user};
    sw_strings superseded = {0};
    sw_str index;
    if (!sw_ledger_open(&empty, &reader->roots, &fetcher, &run.ledger, err) ||
        !sw_ledger_load(run.ledger, NULL, 0, err) ||
        !sw_reader_each_bundle(reader, &(sw_bundle_walk){.checked = true, .visit = replay_bundle, .user = &run}, err) ||
        !sw_trie_save(run.ledger->index, NULL, NULL, &superseded, &index, err))
        return false;

    const sw_file_ref revoked = sw_file_ref_of(sw_buf_view(&run.ledger->authority.revocations->text));
    if (!sw_file_ref_equal(&revoked, &reader->head.revoked))
        sw_error_refuse(err, "hidden_revocation", "the registry's revocation list is not the one that its log gives");
    else if (!sw_str_equal(index, reader->head.index))
        sw_error_refuse(err, "index_mismatch", "the registry's index is not the one that its log gives");
    else
        return true;
    return sw_error_hint(err, "its key may be stolen; tell whoever runs it, and install nothing from it meanwhile");
}

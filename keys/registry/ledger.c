/* The ledger: histories read from the index, and added to it. */
#include "keys/registry/ledger.h"
#include <inttypes.h>

/* Past a history's first page, this many are asked for at once. */
enum { PAGES_PER_BATCH = 8 };

typedef struct {
    sw_history history;
    SW_VEC(sw_str) rows; /* Gathered from the index, and not yet parsed. */
    bool gathered, checked;
} loading_history;

bool sw_ledger_open(const sw_head *head, const sw_root_chain *roots, sw_fetcher *fetcher, sw_ledger **out,
                    sw_error **err)
{
    sw_ledger *ledger = SW_ARENA_NEW(fetcher->arena, sw_ledger);
    *ledger = (sw_ledger){
        .authority = {.arena = fetcher->arena, .identity = head->identity, .roots = roots},
        .fetcher = fetcher,
        .revoked = head->revoked,
        .size = head->checkpoint.size,
    };
    *out = ledger;
    return sw_trie_open(&sw_index_shape, head->index, fetcher, &ledger->index, err);
}

static sw_str group_of(sw_arena *arena, const char *subject, uint64_t page)
{
    return sw_str_from(page == 0 ? subject : sw_arena_format(arena, "%s#%" PRIu64, subject, page));
}

/* Takes the pages whose shards are here, and queues what leads to the next ones. */
static bool gather(sw_ledger *ledger, loading_history *loading, sw_error **err)
{
    sw_arena *arena = ledger->authority.arena;
    while (!loading->gathered) {
        const size_t before = loading->rows.count;
        const uint64_t page = before / SW_HISTORY_PAGE_ENTRIES;
        const sw_str group = group_of(arena, loading->history.subject, page);
        const sw_shard_rows *rows = NULL;
        if (!sw_trie_approach(ledger->index, group, &rows, err))
            return false;
        if (!rows) {
            for (uint64_t ahead = page + 1; page > 0 && ahead < page + PAGES_PER_BATCH; ahead++) {
                if (!sw_trie_approach(ledger->index, group_of(arena, loading->history.subject, ahead), &rows, err))
                    return false;
            }
            return true;
        }
        SW_EACH (row, rows) {
            if (sw_str_equal(row->group, group))
                SW_PUSH(arena, &loading->rows, row->value);
        }
        loading->gathered = loading->rows.count != before + SW_HISTORY_PAGE_ENTRIES;
    }
    return true;
}

const sw_entry *sw_ledger_find_release(const sw_ledger *ledger, const char *name, const char *version)
{
    SW_AUTO_FREE char *label = sw_release_label(name, version);
    return sw_map_find(&ledger->releases, label);
}

static void remember(sw_ledger *ledger, sw_history *history, const sw_entry *entry)
{
    sw_arena *arena = ledger->authority.arena;
    sw_history_add(&ledger->authority, history, entry);
    if (entry->kind == SW_LOG_PUBLISH) {
        const char *label = sw_arena_own(arena, sw_release_label(entry->subject, entry->version), free);
        sw_map_put(arena, &ledger->releases, label, entry);
    }
}

/* A release's own signature is in its package, and is checked there. These entries have no other. */
static bool changes_owners(sw_log_kind kind)
{
    return kind == SW_LOG_CLAIM || kind == SW_LOG_OWNER_ADD || kind == SW_LOG_OWNER_REMOVE || kind == SW_LOG_ASSIGN ||
           kind == SW_LOG_KEY_ROTATE;
}

static bool check_row(sw_ledger *ledger, sw_history *history, sw_str row, sw_error **err)
{
    sw_entry *entry = NULL;
    if (!sw_entry_parse_row(row, ledger->authority.arena, &entry, err))
        return false;
    if (entry->position >= ledger->size || !sw_history_is_next(history, entry))
        return sw_error_refuse(err, "malformed", "entries are missing or out of order");
    if (entry->kind == SW_LOG_PUBLISH && sw_ledger_find_release(ledger, entry->subject, entry->version))
        return sw_error_refuse(err, "malformed", "version %s is published twice", entry->version);
    if (sw_revocations_take(entry->kind) && !sw_revocations_hold(ledger->authority.revocations, entry))
        return sw_error_refuse(err, "hidden_revocation", "it has a `%s` that the revocation list leaves out",
                               sw_log_kind_name(entry->kind));
    if (!sw_history_check_right(&ledger->authority, history, entry, err) ||
        (changes_owners(entry->kind) && !sw_history_check_signature(&ledger->authority, history, entry, err)))
        return false;
    remember(ledger, history, entry);
    return true;
}

static bool check_rows(sw_ledger *ledger, loading_history *loading, sw_error **err)
{
    sw_history *history = &loading->history;
    while (history->entries.count < loading->rows.count) {
        if (check_row(ledger, history, loading->rows.items[history->entries.count], err))
            continue;
        if (err && !sw_error_is(*err, "newer_format"))
            sw_error_hint(err, "the registry logged what it must refuse; tell whoever runs it");
        return sw_error_wrap(err, "cannot trust the registry's history of `%s`", history->subject);
    }
    return true;
}

typedef SW_VEC(loading_history *) loading_histories;

/* Adds a subject to `work` unless it is loaded, after its scope. */
static loading_history *enlist(sw_ledger *ledger, const char *subject, loading_histories *work)
{
    sw_arena *arena = ledger->authority.arena;
    loading_history *loading = sw_map_find(&ledger->histories, subject);
    if (!loading) {
        loading = SW_ARENA_NEW(arena, loading_history);
        loading->history.subject = sw_arena_text(arena, subject);
        sw_map_put(arena, &ledger->histories, loading->history.subject, loading);
    }
    if (!loading->checked) {
        const char *scope = sw_subject_scope(arena, subject);
        loading->history.scope = scope ? &enlist(ledger, scope, work)->history : NULL;
        SW_PUSH(arena, work, loading);
    }
    return loading;
}

static bool load_revocations(sw_ledger *ledger, sw_error **err)
{
    sw_str text;
    return ledger->authority.revocations ||
           (sw_fetcher_get_ref(ledger->fetcher, SW_REVOKED_FOLDER, &ledger->revoked, &text, err) &&
            sw_revocations_parse(text, ledger->authority.arena, &ledger->authority.revocations, err));
}

bool sw_ledger_load(sw_ledger *ledger, const char *const *subjects, size_t count, sw_error **err)
{
    loading_histories work = {0};
    for (size_t i = 0; i < count; i++)
        enlist(ledger, subjects[i], &work);
    if (!ledger->authority.revocations)
        sw_fetcher_want_ref(ledger->fetcher, SW_REVOKED_FOLDER, &ledger->revoked);

    for (bool gathered = false; !gathered;) {
        gathered = true;
        SW_EACH (loading, &work) {
            if (!gather(ledger, *loading, err))
                return false;
            gathered &= (*loading)->gathered;
        }
        if (!sw_fetcher_run(ledger->fetcher, err))
            return false;
    }
    if (!load_revocations(ledger, err))
        return false;
    SW_EACH (loading, &work) {
        if (!check_rows(ledger, *loading, err))
            return false;
        (*loading)->checked = true;
    }
    return true;
}

bool sw_ledger_history(sw_ledger *ledger, const char *subject, sw_history **out, sw_error **err)
{
    if (!sw_ledger_load(ledger, &subject, 1, err))
        return false;
    loading_history *loaded = sw_map_find(&ledger->histories, subject);
    *out = &loaded->history;
    return true;
}

bool sw_ledger_append(sw_ledger *ledger, sw_history *history, const sw_entry *entry, sw_error **err)
{
    sw_arena *arena = ledger->authority.arena;
    const sw_row row = {.group = group_of(arena, history->subject, entry->sequence / SW_HISTORY_PAGE_ENTRIES),
                        .value = sw_entry_row(arena, entry)};
    if (!sw_trie_append(ledger->index, row, err))
        return false;
    remember(ledger, history, entry);
    sw_revocations_add(ledger->authority.revocations, entry);
    ledger->size++;
    return true;
}

/* Opening a reader, and its answers from the index and the catalog. */
#include "format/name.h"
#include "format/support/json.h"
#include "format/version.h"
#include "keys/registry/snapshot.h"

static sw_str keep(sw_reader *reader, sw_str bytes)
{
    return (sw_str){sw_arena_str(reader->arena, bytes), bytes.length};
}

static bool fetch_head(sw_reader *reader, const sw_reader_options *options, sw_error **err)
{
    sw_fetcher *fetcher = &reader->fetcher;
    if (options->head.length > 0)
        sw_fetcher_supply(fetcher, SW_HEAD_PATH, keep(reader, options->head));
    sw_fetcher_want(fetcher, SW_HEAD_PATH, SW_HEAD_MAX_BYTES);
    if (options->known_roots.length == 0)
        sw_fetcher_want(fetcher, sw_root_path(1).text, SW_ROOT_MAX_BYTES);
    if (options->preview)
        sw_fetcher_want(fetcher, SW_PREVIEW_PATH, SW_PREVIEW_MAX_BYTES);
    if (!sw_fetcher_run(fetcher, err))
        return false;
    if (!sw_fetcher_find(fetcher, SW_HEAD_PATH, &reader->state.head)) {
        sw_error_raise(err, SW_FAILED, "not_a_registry", "there is no registry there: `" SW_HEAD_PATH "` is missing");
        return sw_error_hint(err, "check the location; `swpm-registry init DIR` makes a registry");
    }
    return sw_head_parse(reader->state.head, &reader->head, err);
}

static bool follow_roots(sw_reader *reader, sw_error **err)
{
    sw_root_chain *roots = &reader->roots;
    for (uint64_t version = roots->count + 1; version <= reader->head.root_version; version++)
        sw_fetcher_want(&reader->fetcher, sw_root_path(version).text, SW_ROOT_MAX_BYTES);
    if (!sw_fetcher_run(&reader->fetcher, err))
        return false;
    while (roots->count < reader->head.root_version) {
        const sw_registry_path path = sw_root_path(roots->count + 1);
        sw_str text;
        if (!sw_fetcher_find(&reader->fetcher, path.text, &text))
            return sw_error_refuse(err, "bad_signature", "the head rests on `%s`, which is missing", path.text);
        if (!sw_root_chain_extend(roots, text, reader->arena, err))
            return false;
    }
    return true;
}

static void describe_state(sw_reader *reader)
{
    SW_AUTO_BUF sw_buf roots = {0};
    sw_root_chain_write(&reader->roots, &roots);
    const sw_head *head = &reader->head;
    reader->state = (sw_registry_state){
        .identity = head->identity,
        .root_version = head->root_version,
        .online_key = sw_root_chain_newest(&reader->roots)->online_key,
        .signed_at = head->signed_at,
        .checkpoint = head->checkpoint,
        .revocations_digest = head->revoked.digest,
        .head = head->note.text,
        .roots = keep(reader, sw_buf_view(&roots)),
    };
}

static bool take_shortcuts(sw_reader *reader, const sw_reader_options *options, sw_error **err)
{
    const sw_head *head = &reader->head;
    if (options->known_revocations.length == head->revoked.length)
        sw_fetcher_offer(&reader->fetcher, SW_REVOKED_FOLDER, &head->revoked, keep(reader, options->known_revocations));
    sw_str preview;
    return !sw_fetcher_find(&reader->fetcher, SW_PREVIEW_PATH, &preview) ||
           sw_preview_offer(head, &reader->fetcher, preview, err);
}

bool sw_reader_open(const sw_reader_options *options, sw_reader **out, sw_error **err)
{
    sw_arena *arena = sw_arena_new();
    SW_AUTO(sw_reader) reader = SW_ARENA_NEW(arena, sw_reader);
    reader->arena = arena;
    reader->fetcher = (sw_fetcher){.fetch = options->fetch, .user = options->user, .arena = arena};

    /* First, since the fetch may be waiting for its library anyway. */
    if (options->known_roots.length > 0 &&
        !sw_root_chain_extend(&reader->roots, keep(reader, options->known_roots), arena, err))
        return false;
    /* The identity that the head claims is the chain's, once the head is checked. */
    if (!fetch_head(reader, options, err) ||
        (options->identity && !sw_identity_check(&reader->head.identity, options->identity, err)) ||
        !follow_roots(reader, err) || !sw_head_check(&reader->head, &reader->roots, err) ||
        !sw_ledger_open(&reader->head, &reader->roots, &reader->fetcher, &reader->ledger, err) ||
        !take_shortcuts(reader, options, err))
        return false;
    reader->log = sw_log_view_new(arena, &reader->head.checkpoint, sw_fetcher_get_tile, &reader->fetcher);
    describe_state(reader);
    *out = SW_STEAL(reader);
    return true;
}

void sw_reader_free(sw_reader *reader)
{
    if (reader)
        sw_arena_free(reader->arena);
}

const sw_registry_state *sw_reader_state(const sw_reader *reader)
{
    return &reader->state;
}

bool sw_reader_load(sw_reader *reader, const char *const *subjects, size_t count, sw_error **err)
{
    return sw_ledger_load(reader->ledger, subjects, count, err);
}

bool sw_reader_revocations(sw_reader *reader, const sw_revocations **out, sw_error **err)
{
    if (!sw_ledger_load(reader->ledger, NULL, 0, err))
        return false;
    *out = reader->ledger->authority.revocations;
    return true;
}

bool sw_reader_history(sw_reader *reader, const char *subject, sw_entries *out, sw_error **err)
{
    sw_history *history = NULL;
    if (!sw_ledger_history(reader->ledger, subject, &history, err))
        return false;
    *out = history->entries;
    return true;
}

static int highest_first(const void *a, const void *b)
{
    return sw_version_compare_text((*(const sw_entry *const *)b)->version, (*(const sw_entry *const *)a)->version);
}

bool sw_reader_releases(sw_reader *reader, const char *name, sw_entries *out, sw_error **err)
{
    sw_entries history;
    if (!sw_reader_history(reader, name, &history, err))
        return false;
    *out = (sw_entries){0};
    SW_EACH (entry, &history) {
        if ((*entry)->kind == SW_LOG_PUBLISH)
            SW_PUSH(reader->arena, out, *entry);
    }
    SW_SORT(out, highest_first);
    return true;
}

static void add_owner_once(sw_arena *arena, sw_owners *owners, sw_owner added)
{
    SW_EACH (owner, owners) {
        if (sw_public_key_equal(&owner->key, &added.key))
            return;
    }
    SW_PUSH(arena, owners, added);
}

bool sw_reader_owners(sw_reader *reader, const char *subject, sw_owners *out, sw_error **err)
{
    sw_history *history = NULL;
    if (!sw_ledger_history(reader->ledger, subject, &history, err))
        return false;
    *out = (sw_owners){0};
    for (const sw_history *level = history; level; level = level->scope) {
        const sw_owner_keys keys = sw_history_owners(level, level->entries.count);
        SW_EACH (key, &keys) {
            const sw_public_key current =
                sw_revocations_successor(reader->ledger->authority.revocations, key, UINT64_MAX);
            add_owner_once(reader->arena, out, (sw_owner){.key = current, .through_scope = level != history});
        }
    }
    return true;
}

typedef struct {
    sw_catalog_visit *visit;
    void *user;
} catalog_walk;

static bool visit_catalog_file(void *user, const sw_trie_file *file, sw_str bytes, sw_error **err)
{
    const catalog_walk *walk = user;
    for (sw_row row; file->is_shard && sw_row_take(&bytes, &row);) {
        SW_AUTO(json_t) about = NULL;
        if (!sw_name_is_valid(row.group) || !sw_json_parse(row.value, &about, NULL) ||
            !sw_json_text(about, "version") || !sw_json_text(about, "description"))
            return sw_error_refuse(err, "malformed", "the registry signed a damaged catalog");
        SW_AUTO_FREE char *name = sw_str_dup(row.group);
        if (!walk->visit(walk->user, name, about, err))
            return false;
    }
    return true;
}

bool sw_reader_each_name(sw_reader *reader, sw_catalog_visit *visit, void *user, sw_error **err)
{
    sw_trie *catalog = NULL;
    sw_trie_files files;
    return sw_trie_open(&sw_catalog_shape, reader->head.catalog, &reader->fetcher, &catalog, err) &&
           sw_trie_list(catalog, true, &files, err) &&
           sw_trie_visit_files(catalog, &files, visit_catalog_file, &(catalog_walk){visit, user}, err);
}

/* The head-last writer. */
#include "keys/registry/writer.h"
#include "format/support/json.h"
#include "format/version.h"
#include "keys/registry/snapshot.h"

typedef struct {
    const char *path;
    sw_str bytes;
} pending_file;

struct sw_writer {
    sw_arena *arena;
    sw_reader *reader;
    sw_fetcher *fetcher;
    sw_head old_head;
    sw_ledger *ledger;
    sw_trie *catalog;
    sw_log_edge edge;
    SW_VEC(sw_str) entries;          /* Those of the old head's partial bundle, and then the new ones. */
    SW_VEC(pending_file) full_tiles; /* That the new entries filled. */
};

static bool open_at(const sw_head *head, sw_reader *reader, sw_fetcher *fetcher, sw_writer **out, sw_error **err)
{
    sw_writer *writer = SW_ARENA_NEW(fetcher->arena, sw_writer);
    writer->arena = fetcher->arena;
    writer->reader = reader;
    writer->fetcher = fetcher;
    writer->old_head = *head;
    *out = writer;
    return sw_ledger_open(head, &reader->roots, fetcher, &writer->ledger, err) &&
           sw_ledger_load(writer->ledger, NULL, 0, err) &&
           sw_trie_open(&sw_catalog_shape, head->catalog, fetcher, &writer->catalog, err);
}

static bool load_partial_bundle(sw_writer *writer, sw_error **err)
{
    const sw_tile tile = sw_tile_at_edge(0, writer->edge.size);
    const sw_tile_name path = sw_bundle_path(tile);
    sw_str bytes = SW_STR("");
    sw_str entries[SW_TILE_WIDTH];
    if (tile.width > 0 && !sw_fetcher_get(writer->fetcher, path.text, SW_BUNDLE_MAX_BYTES, &bytes, err))
        return false;
    bool whole = sw_bundle_split(bytes, tile.width, entries);
    for (unsigned i = 0; whole && i < tile.width; i++) {
        const sw_digest leaf = sw_merkle_leaf(entries[i]);
        whole = sw_digest_equal(&leaf, &writer->edge.hashes[0][i]);
        SW_PUSH(writer->arena, &writer->entries, entries[i]);
    }
    return whole || sw_error_refuse(err, "bad_tile", "`%s` is damaged", path.text);
}

bool sw_writer_open(sw_reader *reader, sw_writer **out, sw_error **err)
{
    const sw_log_edge *edge = NULL;
    if (!open_at(&reader->head, reader, &reader->fetcher, out, err) || !sw_log_view_edge(reader->log, &edge, err))
        return false;
    (*out)->edge = *edge;
    return load_partial_bundle(*out, err);
}

bool sw_writer_open_empty(sw_reader *reader, sw_writer **out, sw_error **err)
{
    /* A fetcher of its own, so that it never meets a damaged file that the reader has kept. */
    sw_fetcher *fetcher = SW_ARENA_NEW(reader->arena, sw_fetcher);
    *fetcher = sw_fetcher_fork(&reader->fetcher, reader->arena);
    const sw_head empty = sw_head_empty(&reader->roots);
    return open_at(&empty, reader, fetcher, out, err);
}

sw_reader *sw_writer_reader(const sw_writer *writer)
{
    return writer->reader;
}

bool sw_writer_each_old_entry(const sw_writer *writer, uint64_t from, sw_entry_visit *visit, void *user, sw_error **err)
{
    const uint64_t size = writer->old_head.checkpoint.size;
    const uint64_t first_held = size - size % SW_TILE_WIDTH;
    if (from < first_held)
        return sw_reader_each_entry(writer->reader, from, visit, user, err);
    for (uint64_t position = from; position < size; position++) {
        sw_entry *entry = NULL;
        if (!sw_entry_parse(writer->entries.items[position - first_held], position, writer->arena, &entry, err) ||
            !visit(user, entry, err))
            return false;
    }
    return true;
}

sw_ledger *sw_writer_ledger(sw_writer *writer)
{
    return writer->ledger;
}

sw_digest sw_writer_log_root(const sw_writer *writer)
{
    return sw_log_edge_root(&writer->edge);
}

static sw_str keep(sw_writer *writer, sw_str bytes)
{
    return (sw_str){sw_arena_str(writer->arena, bytes), bytes.length};
}

static void append_to_log(sw_writer *writer, const sw_entry *entry)
{
    SW_PUSH(writer->arena, &writer->entries, entry->text);
    const sw_digest leaf = sw_merkle_leaf(entry->text);
    const unsigned filled = sw_log_edge_append(&writer->edge, &leaf);
    for (unsigned level = 0; level < filled; level++) {
        const sw_tile tile = sw_tile_above(entry->position, level, writer->edge.size);
        const pending_file file = {sw_arena_text(writer->arena, sw_tile_path(tile).text),
                                   keep(writer, sw_log_edge_bytes(&writer->edge, tile))};
        SW_PUSH(writer->arena, &writer->full_tiles, file);
    }
}

bool sw_writer_apply(sw_writer *writer, sw_str text, const sw_entry **out, sw_error **err)
{
    if (!sw_ledger_apply(writer->ledger, keep(writer, text), out, err))
        return false;
    append_to_log(writer, *out);
    return true;
}

bool sw_writer_apply_draft(sw_writer *writer, const sw_entry *draft, const sw_secret_key *key, int64_t now,
                           const sw_entry **out, sw_error **err)
{
    if (!sw_ledger_apply_draft(writer->ledger, draft, key, now, out, err))
        return false;
    append_to_log(writer, *out);
    return true;
}

sw_str sw_catalog_about(sw_arena *arena, const sw_skill *skill)
{
    SW_AUTO(json_t) about = json_object();
    sw_json_set_text(about, "version", skill->version);
    sw_json_set_text(about, "description",
                     sw_text_summary(arena, sw_str_from(skill->description), SW_ABOUT_MAX_DESCRIPTION));
    sw_strings tags = {0};
    for (size_t i = 0; i < SW_MIN(skill->tags.count, SW_ABOUT_MAX_TAGS); i++)
        SW_PUSH(arena, &tags, sw_text_summary(arena, sw_str_from(skill->tags.items[i]), SW_ABOUT_MAX_TAG));
    if (tags.count > 0)
        json_object_set_new(about, "tags", sw_json_from_strings(&tags));
    SW_AUTO_BUF sw_buf text = {0};
    sw_json_write(about, 0, &text);
    return sw_str_from(sw_arena_str(arena, sw_buf_view(&text)));
}

/* Any release outranks a pre-release. */
static bool outranks(const char *a, const char *b)
{
    sw_version left;
    sw_version right;
    if (!sw_version_parse(sw_str_from(a), &left, NULL) || !sw_version_parse(sw_str_from(b), &right, NULL))
        return false;
    if ((left.prerelease.length == 0) != (right.prerelease.length == 0))
        return left.prerelease.length == 0;
    return sw_version_compare(&left, &right) > 0;
}

bool sw_writer_describe(sw_writer *writer, const sw_entry *release, sw_str about, sw_error **err)
{
    const sw_str name = sw_str_from(release->subject);
    const sw_shard_rows *rows = NULL;
    if (!sw_trie_find(writer->catalog, name, &rows, err))
        return false;
    SW_EACH (row, rows) {
        SW_AUTO(json_t) current = NULL;
        if (sw_str_equal(row->group, name) && sw_json_parse(row->value, &current, NULL) &&
            outranks(sw_json_text(current, "version"), release->version))
            return true;
    }
    return sw_trie_set(writer->catalog, (sw_row){keep(writer, name), keep(writer, about)}, err);
}

static bool put_log(const sw_writer *writer, const sw_commit_options *options, sw_error **err)
{
    const uint64_t old_size = writer->old_head.checkpoint.size;
    const uint64_t size = writer->edge.size;
    const sw_str *entry = writer->entries.items;
    for (uint64_t start = old_size - old_size % SW_TILE_WIDTH; old_size < size && start < size;
         start += SW_TILE_WIDTH) {
        const sw_tile tile = sw_tile_above(start, 0, size);
        SW_AUTO_BUF sw_buf bundle = {0};
        for (unsigned i = 0; i < tile.width; i++)
            sw_bundle_add(&bundle, *entry++);
        if (!options->put(options->user, sw_bundle_path(tile).text, sw_buf_view(&bundle), err))
            return false;
    }
    SW_EACH (tile, &writer->full_tiles) {
        if (!options->put(options->user, tile->path, tile->bytes, err))
            return false;
    }
    for (unsigned level = 0; level < SW_TILE_LEVELS; level++) {
        const sw_tile tile = sw_tile_at_edge(level, size);
        const sw_tile old = sw_tile_at_edge(level, old_size);
        if (tile.width > 0 && (tile.index != old.index || tile.width != old.width) &&
            !options->put(options->user, sw_tile_path(tile).text, sw_log_edge_bytes(&writer->edge, tile), err))
            return false;
    }
    return true;
}

static bool put_revocations(sw_writer *writer, const sw_commit_options *options, sw_file_ref *ref,
                            sw_strings *superseded, sw_error **err)
{
    const sw_str text = sw_buf_view(&writer->ledger->authority.revocations->text);
    if (text.length == ref->length)
        return true;
    if (ref->length > 0)
        SW_PUSH(writer->arena, superseded,
                sw_arena_text(writer->arena, sw_digest_path(SW_REVOKED_FOLDER, &ref->digest).text));
    *ref = sw_file_ref_of(text);
    return options->put(options->user, sw_digest_path(SW_REVOKED_FOLDER, &ref->digest).text, text, err);
}

static bool put_head(sw_writer *writer, sw_head *head, const sw_commit_options *options, sw_str *out, sw_error **err)
{
    const sw_root *root = sw_root_chain_newest(options->roots);
    if (!sw_public_key_equal(&root->online_key, sw_secret_key_public(options->online_key)))
        return sw_error_refuse(err, "bad_key", "this is not the online key that the newest root names");
    head->root_version = options->roots->count;
    head->signed_at = options->now;
    head->checkpoint = (sw_checkpoint){root->epoch, writer->edge.size, sw_writer_log_root(writer)};

    SW_AUTO_BUF sw_buf text = {0};
    SW_AUTO_BUF sw_buf checkpoint = {0};
    SW_AUTO_BUF sw_buf preview = {0};
    sw_head_sign(head, options->online_key, &text);
    sw_head_write_checkpoint(head, &root->online_key, &checkpoint);
    *out = keep(writer, sw_buf_view(&text));
    return sw_preview_write(head, writer->fetcher, &preview, err) &&
           options->put(options->user, SW_PREVIEW_PATH, sw_buf_view(&preview), err) &&
           options->put(options->user, SW_CHECKPOINT_PATH, sw_buf_view(&checkpoint), err) &&
           options->put(options->user, SW_HEAD_PATH, *out, err);
}

bool sw_writer_commit(sw_writer *writer, const sw_commit_options *options, sw_commit_result *out, sw_error **err)
{
    *out = (sw_commit_result){0};
    sw_head head = writer->old_head;
    return put_log(writer, options, err) && put_revocations(writer, options, &head.revoked, &out->superseded, err) &&
           sw_trie_save(writer->ledger->index, options->put, options->user, &out->superseded, &head.index, err) &&
           sw_trie_save(writer->catalog, options->put, options->user, &out->superseded, &head.catalog, err) &&
           (!options->flush || options->flush(options->user, err)) && put_head(writer, &head, options, &out->head, err);
}

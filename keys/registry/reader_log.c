/* A reader's answers from the log: proofs of inclusion and of growth, and the entries themselves. */
#include "keys/registry/snapshot.h"
#include <inttypes.h>

enum { TILE_MAX_BYTES = SW_TILE_WIDTH * SW_DIGEST_BYTES };

bool sw_fetcher_get_tile(void *user, sw_tile tile, sw_str *out, sw_error **err)
{
    return sw_fetcher_get(user, sw_tile_path(tile).text, TILE_MAX_BYTES, out, err);
}

static void add_tiles_above(sw_reader *reader, uint64_t position, bool edge_only, sw_map *paths)
{
    for (unsigned level = 0; level < SW_TILE_LEVELS; level++) {
        const sw_tile tile = sw_tile_above(position, level, reader->head.checkpoint.size);
        if (tile.width == 0 || (tile.width < SW_TILE_WIDTH) != edge_only)
            continue;
        const sw_tile_name path = sw_tile_path(tile);
        sw_str bytes;
        if (!sw_map_find(paths, path.text) && !sw_fetcher_find(&reader->fetcher, path.text, &bytes)) {
            const char *kept = sw_arena_text(reader->arena, path.text);
            sw_map_put(reader->arena, paths, kept, kept);
        }
    }
}

static bool is_before_head(const sw_reader *reader, const sw_checkpoint *earlier)
{
    const sw_checkpoint *now = &reader->head.checkpoint;
    return earlier->epoch == now->epoch && earlier->size > 0 && earlier->size < now->size;
}

sw_strings sw_reader_tiles_needed(sw_reader *reader, const sw_log_claims *claims)
{
    sw_map paths = {0};
    bool needs_edge = claims->entry_count > 0;
    for (size_t i = 0; i < claims->entry_count; i++)
        add_tiles_above(reader, claims->entries[i]->position, false, &paths);
    for (size_t i = 0; i < claims->earlier_count; i++) {
        if (is_before_head(reader, &claims->earlier[i])) {
            add_tiles_above(reader, claims->earlier[i].size - 1, false, &paths);
            needs_edge = true;
        }
    }
    if (needs_edge)
        add_tiles_above(reader, reader->head.checkpoint.size, true, &paths);

    sw_strings list = {0};
    SW_EACH (path, &paths.entries)
        SW_PUSH(reader->arena, &list, path->value);
    return list;
}

void sw_reader_supply_tile(sw_reader *reader, const char *path, sw_str bytes)
{
    sw_fetcher_supply(&reader->fetcher, path, (sw_str){sw_arena_str(reader->arena, bytes), bytes.length});
}

bool sw_reader_prove_entry(sw_reader *reader, const sw_entry *entry, sw_error **err)
{
    const sw_digest leaf = sw_merkle_leaf(entry->text);
    sw_digest logged = {0};
    if (entry->position < reader->head.checkpoint.size &&
        !sw_log_view_hash(reader->log, entry->position, entry->position + 1, &logged, err))
        return false;
    if (sw_digest_equal(&leaf, &logged))
        return true;
    sw_error_refuse(err, "not_in_log", "the registry's index has a `%s` of `%s` that is not in its log",
                    sw_log_kind_name(entry->kind), entry->subject);
    return sw_error_hint(err, "its key may be stolen; tell whoever runs it, and install nothing from it meanwhile");
}

static bool prove_growth(sw_reader *reader, const sw_checkpoint *earlier, sw_error **err)
{
    const sw_checkpoint *now = &reader->head.checkpoint;
    if (earlier->epoch < now->epoch)
        return true;
    if (earlier->epoch > now->epoch || earlier->size > now->size) {
        sw_error_refuse(err, "behind",
                        "the registry is behind: its log has %" PRIu64 " entries in epoch %" PRIu64 ", and had %" PRIu64
                        " in epoch %" PRIu64,
                        now->size, now->epoch, earlier->size, earlier->epoch);
        return sw_error_hint(err, "it is an old copy, or was rolled back; refresh the mirror, or tell whoever runs it");
    }
    sw_digest root = now->root;
    if (earlier->size < now->size && !sw_log_view_hash(reader->log, 0, earlier->size, &root, err))
        return false;
    if (sw_digest_equal(&root, &earlier->root))
        return true;
    sw_error_refuse(err, "fork",
                    "the registry's log has forked: its first %" PRIu64 " entries are not those seen before",
                    earlier->size);
    return sw_error_hint(err, "its key may be stolen; tell whoever runs it, and install nothing from it meanwhile");
}

bool sw_reader_prove(sw_reader *reader, const sw_log_claims *claims, sw_error **err)
{
    const sw_strings paths = sw_reader_tiles_needed(reader, claims);
    SW_EACH (path, &paths)
        sw_fetcher_want(&reader->fetcher, *path, TILE_MAX_BYTES);
    if (!sw_fetcher_run(&reader->fetcher, err))
        return false;
    for (size_t i = 0; i < claims->earlier_count; i++) {
        if (!prove_growth(reader, &claims->earlier[i], err))
            return false;
    }
    for (size_t i = 0; i < claims->entry_count; i++) {
        if (!sw_reader_prove_entry(reader, claims->entries[i], err))
            return false;
    }
    return true;
}

static bool check_bundle(sw_log_view *log, const sw_bundle *bundle, sw_error **err)
{
    for (unsigned i = 0; i < bundle->tile.width; i++) {
        const uint64_t position = bundle->tile.index * SW_TILE_WIDTH + i;
        const sw_digest leaf = sw_merkle_leaf(bundle->entries[i]);
        sw_digest logged;
        if (!sw_log_view_hash(log, position, position + 1, &logged, err))
            return false;
        if (!sw_digest_equal(&leaf, &logged))
            return sw_error_refuse(err, "bad_tile", "entry %" PRIu64 " in `%s` is not the one that the log signed",
                                   position, sw_bundle_path(bundle->tile).text);
    }
    return true;
}

/* One batch of bundles, with a fetcher and a view that are dropped after it. */
static bool visit_bundles(sw_reader *reader, uint64_t start, uint64_t end, const sw_bundle_walk *walk, sw_error **err)
{
    const sw_checkpoint *checkpoint = &reader->head.checkpoint;
    SW_AUTO(sw_arena) scratch = sw_arena_new();
    sw_fetcher batch = sw_fetcher_fork(&reader->fetcher, scratch);
    sw_log_view *log = sw_log_view_new(scratch, checkpoint, sw_fetcher_get_tile, &batch);
    for (uint64_t position = start; position < end; position += SW_TILE_WIDTH) {
        sw_fetcher_want(&batch, sw_bundle_path(sw_tile_above(position, 0, checkpoint->size)).text, SW_BUNDLE_MAX_BYTES);
        for (unsigned level = 0; walk->checked && level < SW_TILE_LEVELS; level++) {
            const sw_tile tiles[] = {sw_tile_above(position, level, checkpoint->size),
                                     sw_tile_at_edge(level, checkpoint->size)};
            for (size_t i = 0; i < SW_COUNT(tiles); i++) {
                if (tiles[i].width > 0)
                    sw_fetcher_want(&batch, sw_tile_path(tiles[i]).text, TILE_MAX_BYTES);
            }
        }
    }
    for (uint64_t position = start; position < end; position += SW_TILE_WIDTH) {
        sw_bundle bundle = {.tile = sw_tile_above(position, 0, checkpoint->size), .fetcher = &batch};
        const sw_tile_name path = sw_bundle_path(bundle.tile);
        if (!sw_fetcher_get(&batch, path.text, SW_BUNDLE_MAX_BYTES, &bundle.bytes, err))
            return false;
        if (!sw_bundle_split(bundle.bytes, bundle.tile.width, bundle.entries))
            return sw_error_refuse(err, "bad_tile", "`%s` is damaged", path.text);
        if ((walk->checked && !check_bundle(log, &bundle, err)) || !walk->visit(walk->user, &bundle, err))
            return false;
    }
    return true;
}

bool sw_reader_each_bundle(sw_reader *reader, const sw_bundle_walk *walk, sw_error **err)
{
    const uint64_t size = reader->head.checkpoint.size;
    const uint64_t step = (uint64_t)SW_FILES_PER_BATCH * SW_TILE_WIDTH;
    for (uint64_t start = walk->from - walk->from % SW_TILE_WIDTH; walk->from < size && start < size; start += step) {
        if (!visit_bundles(reader, start, SW_MIN(start + step, size), walk, err))
            return false;
    }
    return true;
}

typedef struct {
    uint64_t from;
    sw_entry_visit *visit;
    void *user;
} entry_walk;

static bool visit_entries(void *user, const sw_bundle *bundle, sw_error **err)
{
    const entry_walk *walk = user;
    SW_AUTO(sw_arena) scratch = sw_arena_new();
    for (unsigned i = 0; i < bundle->tile.width; i++) {
        const uint64_t position = bundle->tile.index * SW_TILE_WIDTH + i;
        sw_entry *entry = NULL;
        if (position >= walk->from && (!sw_entry_parse(bundle->entries[i], position, scratch, &entry, err) ||
                                       !walk->visit(walk->user, entry, err)))
            return false;
    }
    return true;
}

bool sw_reader_each_entry(sw_reader *reader, uint64_t from, sw_entry_visit *visit, void *user, sw_error **err)
{
    entry_walk entries = {from, visit, user};
    const sw_bundle_walk bundles = {.from = from, .checked = true, .visit = visit_entries, .user = &entries};
    return sw_reader_each_bundle(reader, &bundles, err);
}

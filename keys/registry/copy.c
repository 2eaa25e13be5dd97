/* Every file that a head needs: to copy them, or to keep them. */
#include "keys/registry/copy.h"
#include "keys/registry/snapshot.h"

typedef struct {
    sw_reader *reader;
    const sw_copy_options *options;
    const char *folder; /* Of the trie that is being copied. */
} copying;

static bool lacks(const copying *copy, const char *path)
{
    return !copy->options->has || !copy->options->has(copy->options->user, path);
}

static bool put(const copying *copy, const char *path, sw_str bytes, sw_error **err)
{
    return copy->options->put(copy->options->user, path, bytes, err);
}

static bool open_and_list(sw_reader *reader, const sw_trie_shape *shape, sw_trie **trie, sw_trie_files *files,
                          sw_error **err)
{
    const sw_str listing = shape == &sw_index_shape ? reader->head.index : reader->head.catalog;
    return sw_trie_open(shape, listing, &reader->fetcher, trie, err) && sw_trie_list(*trie, true, files, err);
}

static bool put_trie_file(void *user, const sw_trie_file *file, sw_str bytes, sw_error **err)
{
    const copying *copy = user;
    return put(copy, sw_digest_path(copy->folder, &file->ref.digest).text, bytes, err);
}

static bool copy_trie(copying *copy, const sw_trie_shape *shape, sw_error **err)
{
    sw_trie *trie = NULL;
    sw_trie_files files;
    if (!open_and_list(copy->reader, shape, &trie, &files, err))
        return false;
    sw_trie_files missing = {0};
    SW_EACH (file, &files) {
        if (lacks(copy, sw_digest_path(shape->folder, &file->ref.digest).text))
            SW_PUSH(copy->reader->arena, &missing, *file);
    }
    copy->folder = shape->folder;
    return sw_trie_visit_files(trie, &missing, put_trie_file, copy, err);
}

/* A bundle goes after the tiles that end with it. So whoever has a bundle has every full tile up to there. */
static bool put_bundle(void *user, const sw_bundle *bundle, sw_error **err)
{
    const copying *copy = user;
    const uint64_t end = bundle->tile.index * SW_TILE_WIDTH + bundle->tile.width;
    for (unsigned level = 0; level < SW_TILE_LEVELS; level++) {
        const sw_tile tile = sw_tile_above(end - 1, level, end);
        sw_str bytes;
        if (tile.width == SW_TILE_WIDTH && (!sw_fetcher_get_tile(bundle->fetcher, tile, &bytes, err) ||
                                            !put(copy, sw_tile_path(tile).text, bytes, err)))
            return false;
    }
    return put(copy, sw_bundle_path(bundle->tile).text, bundle->bytes, err);
}

static bool copy_log(copying *copy, sw_error **err)
{
    const uint64_t size = copy->reader->head.checkpoint.size;
    uint64_t from = 0;
    while (from < size && !lacks(copy, sw_bundle_path(sw_tile_above(from, 0, size)).text))
        from += SW_TILE_WIDTH;
    const sw_bundle_walk walk = {.from = from, .checked = true, .visit = put_bundle, .user = copy};
    const sw_log_edge *edge = NULL;
    if (!sw_reader_each_bundle(copy->reader, &walk, err) || !sw_log_view_edge(copy->reader->log, &edge, err))
        return false;
    for (unsigned level = 0; level < SW_TILE_LEVELS; level++) {
        const sw_tile tile = sw_tile_at_edge(level, size);
        const sw_tile_name path = sw_tile_path(tile);
        if (tile.width > 0 && lacks(copy, path.text) && !put(copy, path.text, sw_log_edge_bytes(edge, tile), err))
            return false;
    }
    return true;
}

static bool copy_roots_and_revocations(const copying *copy, sw_error **err)
{
    sw_reader *reader = copy->reader;
    for (size_t i = 0; i < reader->roots.count; i++) {
        const sw_registry_path path = sw_root_path(i + 1);
        if (lacks(copy, path.text) && !put(copy, path.text, reader->roots.items[i].text, err))
            return false;
    }
    const sw_file_ref *ref = &reader->head.revoked;
    const sw_registry_path path = sw_digest_path(SW_REVOKED_FOLDER, &ref->digest);
    sw_str bytes;
    return ref->length == 0 || !lacks(copy, path.text) ||
           (sw_fetcher_get_ref(&reader->fetcher, SW_REVOKED_FOLDER, ref, &bytes, err) &&
            put(copy, path.text, bytes, err));
}

bool sw_registry_copy(sw_reader *reader, const sw_copy_options *options, sw_error **err)
{
    copying copy = {.reader = reader, .options = options};
    SW_AUTO_BUF sw_buf preview = {0};
    SW_AUTO_BUF sw_buf checkpoint = {0};
    sw_head_write_checkpoint(&reader->head, &reader->state.online_key, &checkpoint);
    return copy_roots_and_revocations(&copy, err) && copy_trie(&copy, &sw_index_shape, err) &&
           copy_trie(&copy, &sw_catalog_shape, err) && copy_log(&copy, err) &&
           sw_preview_write(&reader->head, &reader->fetcher, &preview, err) &&
           put(&copy, SW_PREVIEW_PATH, sw_buf_view(&preview), err) &&
           put(&copy, SW_CHECKPOINT_PATH, sw_buf_view(&checkpoint), err) &&
           put(&copy, SW_HEAD_PATH, reader->state.head, err);
}

static void add_path(sw_arena *arena, sw_map *paths, const char *folder, const sw_file_ref *ref)
{
    const char *path = sw_arena_text(arena, sw_digest_path(folder, &ref->digest).text);
    sw_map_put(arena, paths, path, path);
}

bool sw_reader_list_live(sw_reader *reader, sw_arena *arena, sw_map *paths, sw_error **err)
{
    const sw_trie_shape *const shapes[] = {&sw_index_shape, &sw_catalog_shape};
    for (size_t i = 0; i < SW_COUNT(shapes); i++) {
        sw_trie *trie = NULL;
        sw_trie_files files;
        if (!open_and_list(reader, shapes[i], &trie, &files, err))
            return false;
        SW_EACH (file, &files)
            add_path(arena, paths, shapes[i]->folder, &file->ref);
    }
    add_path(arena, paths, SW_REVOKED_FOLDER, &reader->head.revoked);
    return true;
}

/* Collection. A superseded file's modification time is when it was superseded. */
#include "registry-server/store/collect.h"
#include "format/support/clock.h"
#include "format/support/file.h"
#include "format/support/path.h"
#include "keys/log/tile.h"
#include "keys/registry/copy.h"
#include "registry-server/store/journal.h"

#define COLLECTED_FILE "collected"
#define TEMPORARY_PREFIX ".tmp-" /* Of sw_file_write. */
enum { COLLECT_EVERY_SECONDS = 60, UPLOAD_GRACE_SECONDS = SW_DAY };

typedef struct {
    store *registry;
    sw_map live;
    int64_t deadline; /* What was superseded after this stays. */
    size_t *removed;
} collection;

void store_mark_superseded(const store *registry, const sw_strings *paths)
{
    /* If this fails the file goes early, and a client that misses it reads the head again. */
    SW_EACH (path, paths)
        utimensat(registry->public_fd, *path, NULL, 0);
}

static bool is_from_before(int dir_fd, const char *path, int64_t deadline)
{
    struct stat status;
    return fstatat(dir_fd, path, &status, AT_SYMLINK_NOFOLLOW) == 0 && status.st_mtime <= deadline;
}

static bool remove_path(const collection *work, const char *path, sw_error **err)
{
    (*work->removed)++;
    return sw_path_remove(work->registry->public_fd, path, err);
}

static bool sweep_folder(const collection *work, const char *folder, int64_t deadline, sw_error **err)
{
    SW_AUTO(sw_arena) scratch = sw_arena_new();
    sw_strings names = {0};
    if (!sw_dir_list(work->registry->public_fd, folder, scratch, &names, err))
        return false;
    SW_EACH (name, &names) {
        const char *path = sw_path_join(scratch, folder, *name);
        if (!sw_map_find(&work->live, path) && is_from_before(work->registry->public_fd, path, deadline) &&
            !remove_path(work, path, err))
            return false;
    }
    return true;
}

/* A tile's partial versions are in the folder `PATH.p`, and are superseded when the full tile is written. */
static bool sweep_partial_tiles(const collection *work, const char *full_path, sw_error **err)
{
    const int public_fd = work->registry->public_fd;
    SW_AUTO_FREE char *partials = sw_format("%s.p", full_path);
    return !sw_file_exists(public_fd, partials) || sw_map_find(&work->live, partials) ||
           !is_from_before(public_fd, full_path, work->deadline) || remove_path(work, partials, err);
}

static bool sweep_tiles(const collection *work, uint64_t size, sw_error **err)
{
    for (unsigned level = 0; level < SW_TILE_LEVELS; level++) {
        const uint64_t full_tiles = sw_tile_at_edge(level, size).index;
        for (sw_tile tile = {.level = level, .width = SW_TILE_WIDTH}; tile.index < full_tiles; tile.index++) {
            if (!sweep_partial_tiles(work, sw_tile_path(tile).text, err) ||
                (level == 0 && !sweep_partial_tiles(work, sw_bundle_path(tile).text, err)))
                return false;
        }
    }
    return true;
}

static void keep_folder_of(collection *work, const char *path)
{
    const char *folder = sw_path_parent(work->registry->arena, path);
    sw_map_put(work->registry->arena, &work->live, folder, folder);
}

static bool keep_files_of(collection *work, sw_str head, uint64_t *size, sw_error **err)
{
    sw_reader *reader = NULL;
    if (!store_read(work->registry, head, &reader, err) ||
        !sw_reader_list_live(reader, work->registry->arena, &work->live, err))
        return false;
    *size = sw_reader_state(reader)->checkpoint.size;
    keep_folder_of(work, sw_bundle_path(sw_tile_at_edge(0, *size)).text);
    for (unsigned level = 0; level < SW_TILE_LEVELS; level++)
        keep_folder_of(work, sw_tile_path(sw_tile_at_edge(level, *size)).text);
    return true;
}

bool store_collect(store *registry, int64_t grace_seconds, size_t *removed, sw_error **err)
{
    const int64_t now = sw_clock_now();
    collection work = {.registry = registry, .deadline = now - grace_seconds, .removed = removed};
    sw_str base_head;
    uint64_t size = 0;
    /* Recovery from power loss starts at the journal's base, so that head's files stay too. */
    return journal_read_base(registry, &base_head, err) && keep_files_of(&work, base_head, &size, err) &&
           keep_files_of(&work, SW_STR(""), &size, err) && sweep_folder(&work, SW_INDEX_FOLDER, work.deadline, err) &&
           sweep_folder(&work, SW_CATALOG_FOLDER, work.deadline, err) &&
           sweep_folder(&work, SW_REVOKED_FOLDER, work.deadline, err) && sweep_tiles(&work, size, err) &&
           sweep_folder(&work, STORE_UPLOADS_FOLDER, now - UPLOAD_GRACE_SECONDS, err);
}

bool store_remove_leftovers(store *registry, size_t *removed, sw_error **err)
{
    static const char *const folders[] = {".", "root", SW_PACKAGES_FOLDER};
    const collection work = {.registry = registry, .removed = removed};
    for (size_t i = 0; i < SW_COUNT(folders); i++) {
        sw_strings names = {0};
        if (!sw_dir_list(registry->public_fd, folders[i], registry->arena, &names, err))
            return false;
        SW_EACH (name, &names) {
            if (sw_str_starts_with(sw_str_from(*name), TEMPORARY_PREFIX) &&
                !remove_path(&work, sw_path_join(registry->arena, folders[i], *name), err))
                return false;
        }
    }
    return true;
}

bool store_collect_if_due(store *registry, sw_error **err)
{
    struct stat status;
    if (fstatat(registry->private_fd, COLLECTED_FILE, &status, 0) == 0 &&
        llabs(sw_clock_now() - status.st_mtime) < COLLECT_EVERY_SECONDS)
        return true;
    size_t removed = 0;
    return sw_file_write(registry->private_fd, COLLECTED_FILE, SW_STR(""), SW_WRITE_PRIVATE, err) &&
           store_collect(registry, STORE_GRACE_SECONDS, &removed, err);
}

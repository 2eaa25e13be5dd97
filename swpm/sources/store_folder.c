/* A folder as a store. */
#include "format/support/path.h"
#include "format/support/platform.h"
#include "swpm/sources/store.h"
#include <errno.h>
#include <sys/file.h>
#include <unistd.h>

typedef struct {
    sw_store store;
    sw_context *context;
    int dir_fd;
    bool has_unsynced;
} folder_store;

static bool folder_get(sw_store *store, const sw_store_batch *batch, sw_error **err)
{
    const folder_store *folder = (folder_store *)store;
    for (size_t i = 0; i < batch->count; i++) {
        const sw_store_request *request = &batch->requests[i];
        SW_AUTO_BODY sw_body body = {0};
        bool found = false;
        if (!sw_context_proceed(folder->context, err) ||
            !sw_body_open(folder->dir_fd, request->path, request->max_bytes, request->large, &body, &found, err) ||
            !batch->arrived(batch->user, i, found ? &body : NULL, err))
            return false;
    }
    return true;
}

static uint64_t folder_size_of(sw_store *store, const char *path)
{
    struct stat status;
    return fstatat(((folder_store *)store)->dir_fd, path, &status, 0) == 0 ? (uint64_t)status.st_size : 0;
}

static bool folder_put(sw_store *store, const char *path, sw_body *body, sw_error **err)
{
    /* These two replace what a mirror needs, so they must be whole before they get their names. */
    const unsigned flags = sw_equal(path, SW_HEAD_PATH) || sw_equal(path, SW_MIRROR_NOTE_PATH) ? SW_WRITE_SYNC : 0;
    ((folder_store *)store)->has_unsynced |= !flags;
    SW_AUTO_STAGED sw_staged_file file = {0};
    return (sw_staged_file_open(((folder_store *)store)->dir_fd, path, flags, &file, err) &&
            sw_body_write(body, file.fd, err) && sw_staged_file_commit(&file, path, err)) ||
           sw_error_wrap(err, "cannot write to `%s`", store->location);
}

/* One call for all the files, since the next thing that happens to a stick is that someone pulls it out. */
static bool folder_flush(sw_store *store, sw_error **err)
{
    folder_store *folder = (folder_store *)store;
    if (folder->has_unsynced && sw_platform_sync_file_system(folder->dir_fd) != 0)
        return sw_error_set_errno(err, errno, "cannot write to `%s`", store->location);
    folder->has_unsynced = false;
    return true;
}

static bool folder_prune(sw_store *store, const char *folder, sw_path_test *unwanted, void *user, sw_error **err)
{
    const int dir_fd = ((folder_store *)store)->dir_fd;
    SW_AUTO(sw_arena) arena = sw_arena_new();
    sw_strings names = {0};
    if (!sw_dir_list(dir_fd, folder, arena, &names, err))
        return false;
    SW_EACH (name, &names) {
        const char *path = sw_path_join(arena, folder, *name);
        if (unwanted(user, path) && unlinkat(dir_fd, path, 0) != 0)
            return sw_error_set_errno(err, errno, "cannot remove `%s` from `%s`", path, store->location);
    }
    return true;
}

static void folder_close(void *store)
{
    close(((folder_store *)store)->dir_fd);
}

bool sw_store_open_folder(sw_context *context, const char *location, const sw_store_options *options, sw_arena *arena,
                          sw_store **out, sw_error **err)
{
    folder_store *folder = SW_ARENA_NEW(arena, folder_store);
    *folder = (folder_store){
        {.get = folder_get, .size_of = folder_size_of, .put = folder_put, .flush = folder_flush, .prune = folder_prune},
        .context = context};
    if (options->writable && !sw_dir_make(AT_FDCWD, location, 0777, err))
        return false;
    if (!sw_dir_open(AT_FDCWD, location, &folder->dir_fd, err)) {
        sw_error_reclassify(err, SW_FAILED, "unreachable");
        return sw_error_hint(err, "check the path, and that its disk is mounted");
    }
    *out = sw_arena_own(arena, folder, folder_close);
    return !options->writable || flock(folder->dir_fd, LOCK_EX) == 0 ||
           sw_error_set_errno(err, errno, "cannot lock `%s`", location);
}

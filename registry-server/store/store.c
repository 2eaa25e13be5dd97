/* A registry's folders, lock and keys. */
#include "registry-server/store/store.h"
#include "format/support/file.h"
#include "format/support/path.h"
#include "format/support/platform.h"
#include "registry-server/store/layout.h"
#include "registry-server/store/system.h"
#include <errno.h>
#include <unistd.h>

#define LOCK_FILE "lock"
#define GIT_IGNORE_FILE ".gitignore"

static void close_store(void *object)
{
    store *registry = object;
    store_unlock(registry);
    sw_auto_close(&registry->private_fd);
    sw_auto_close(&registry->public_fd);
}

static bool open_private(store *registry, sw_error **err)
{
    struct stat status;
    if (sw_path_is_within(registry->private_path, registry->directory)) {
        sw_error_refuse(err, "exposed_keys", "the private folder `%s` is inside the one that is served",
                        registry->private_path);
        return sw_error_hint(err, "point " SW_PRIVATE_VARIABLE " at a folder that no web server serves");
    }
    registry->private_fd = open(registry->private_path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (registry->private_fd < 0 && errno == ENOENT)
        return true;
    if (registry->private_fd < 0 || fstat(registry->private_fd, &status) != 0) {
        sw_error_set_errno(err, errno, "cannot open the registry's private folder `%s`", registry->private_path);
        return sw_error_hint(err,
                             "only the user who owns that folder can change the registry; others publish over HTTP");
    }
    if (geteuid() == 0 && status.st_uid != 0 && store_become_user(status.st_uid, status.st_gid) != 0)
        return sw_error_set_errno(err, errno, "cannot become the owner of `%s`", registry->private_path);
    return true;
}

bool store_open(const char *directory, sw_arena *arena, store **out, sw_error **err)
{
    store *registry = SW_ARENA_NEW(arena, store);
    *registry = (store){.arena = arena,
                        .directory = sw_path_resolve(arena, directory),
                        .private_path = store_private_path(arena, directory),
                        .public_fd = -1,
                        .private_fd = -1,
                        .lock_fd = -1};
    *out = sw_arena_own(arena, registry, close_store);
    if (!sw_dir_open(AT_FDCWD, directory, &registry->public_fd, err))
        return sw_error_hint(err, "`swpm-registry init DIR` makes a registry");
    if (!open_private(registry, err))
        return false;
    registry->is_mirror = registry->private_fd < 0 || !(sw_file_exists(registry->private_fd, LOCK_FILE) ||
                                                        sw_file_exists(registry->private_fd, SW_JOURNAL_FILE));
    return true;
}

bool store_check_writable(const store *registry, sw_error **err)
{
    if (!registry->is_mirror)
        return true;
    if (!sw_file_exists(registry->public_fd, SW_HEAD_PATH)) {
        sw_error_raise(err, SW_FAILED, "not_a_registry", "that folder is not a registry");
        return sw_error_hint(err, "`swpm-registry init DIR` makes one");
    }
    sw_error_refuse(err, "read_only", "this is a read-only copy of a registry: its keys are not here");
    return sw_error_hint(err, "make the change at the original, or name its private folder in " SW_PRIVATE_VARIABLE);
}

bool store_lock(store *registry, sw_error **err)
{
    return registry->lock_fd >= 0 || (store_check_writable(registry, err) &&
                                      sw_file_lock(registry->private_fd, LOCK_FILE, &registry->lock_fd, err));
}

bool store_hide_from_git(const store *registry, sw_error **err)
{
    struct stat status;
    return (fstatat(registry->private_fd, GIT_IGNORE_FILE, &status, 0) == 0 && status.st_size > 0) ||
           sw_file_write(registry->private_fd, GIT_IGNORE_FILE, SW_STR("*\n"), SW_WRITE_PRIVATE, err);
}

bool store_take_charge(store *registry, sw_error **err)
{
    if (registry->private_fd < 0 &&
        (!sw_dir_make(AT_FDCWD, registry->private_path, 0700, err) || !open_private(registry, err)))
        return sw_error_hint(err, "name a folder for the registry's keys in " SW_PRIVATE_VARIABLE);
    registry->is_mirror = false;
    /* Without a journal, ext4 steps over each inode nearby that anyone freed of late, for every file that we make. */
    (void)store_spread_folders(registry->public_fd);
    return store_lock(registry, err) && store_hide_from_git(registry, err);
}

void store_unlock(store *registry)
{
    sw_auto_close(&registry->lock_fd);
    registry->lock_fd = -1;
}

static void free_reader(void *reader)
{
    sw_reader_free(reader);
}

bool store_read(store *registry, sw_str head, sw_reader **out, sw_error **err)
{
    const sw_reader_options options = {.fetch = sw_registry_fetch_folder, .user = &registry->public_fd, .head = head};
    if (!sw_reader_open(&options, out, err))
        return false;
    sw_arena_own(registry->arena, *out, free_reader);
    return true;
}

bool store_read_roots(store *registry, sw_root_chain *out, sw_error **err)
{
    *out = (sw_root_chain){0};
    for (;;) {
        SW_AUTO_BUF sw_buf text = {0};
        bool found = false;
        if (!sw_file_read_optional(registry->public_fd, sw_root_path(out->count + 1).text, SW_ROOT_MAX_BYTES, &text,
                                   &found, err))
            return false;
        if (!found)
            return out->count > 0 || sw_error_raise(err, SW_FAILED, "not_a_registry", "the folder has no `root/1`");
        const sw_str kept = {sw_arena_str(registry->arena, sw_buf_view(&text)), text.length};
        if (!sw_root_chain_extend(out, kept, registry->arena, err))
            return false;
    }
}

bool store_stage(const store *registry, const char *path, sw_str bytes, sw_staged_file *file, sw_error **err)
{
    /* The head and its neighbours start out in a folder too, which store_take_charge has had placed apart. */
    const char *near = strchr(path, '/') ? path : "root/";
    return sw_staged_file_open(registry->public_fd, near, 0, file, err) &&
           (sw_fd_write_all(file->fd, bytes, err) || sw_error_wrap(err, "cannot write `%s`", path));
}

bool store_put(void *user, const char *path, sw_str bytes, sw_error **err)
{
    SW_AUTO_STAGED sw_staged_file file = {0};
    if (!store_stage(user, path, bytes, &file, err))
        return false;
    /* The head and its neighbours are replaced by every commit. A rename over a file makes ext4 write it out at once,
     * which the journal makes needless; an exchange does not, and leaves the old one to go as the temporary file. */
    const bool replaces = !strchr(path, '/');
    return (replaces && sw_platform_exchange(file.dir_fd, file.temporary_path, file.dir_fd, path) == 0) ||
           sw_staged_file_commit(&file, path, err);
}

char *store_key_path(const store *registry, const char *role, const sw_public_key *key)
{
    return sw_arena_format(registry->arena, "%s/%s-%s.key", registry->private_path, role, sw_public_key_id(key).text);
}

static void free_key(void *key)
{
    sw_secret_key_free(key);
}

bool store_load_key(store *registry, const char *role, const sw_public_key *key, const sw_secret_key **out,
                    sw_error **err)
{
    sw_secret_key *loaded = NULL;
    if (!sw_secret_key_load(registry->private_fd, sw_path_base(store_key_path(registry, role, key)), NULL, &loaded,
                            err))
        return sw_error_wrap(err, "cannot load the registry's %s key", role);
    *out = sw_arena_own(registry->arena, loaded, free_key);
    return true;
}

bool store_make_key(store *registry, const char *role, const char *passphrase, const sw_secret_key **out,
                    sw_error **err)
{
    *out = sw_arena_own(registry->arena, sw_secret_key_generate(), free_key);
    const char *name = sw_path_base(store_key_path(registry, role, sw_secret_key_public(*out)));
    return sw_secret_key_save(registry->private_fd, name, *out, passphrase, err);
}

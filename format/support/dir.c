/* Making, listing and removing folders. */
#include "format/support/file.h"
#include <dirent.h>
#include <errno.h>
#include <unistd.h>

SW_DEFINE_AUTO(DIR, closedir)

bool sw_dir_exists(int dir_fd, const char *path)
{
    struct stat status;
    return fstatat(dir_fd, path, &status, 0) == 0 && S_ISDIR(status.st_mode);
}

bool sw_dir_open(int dir_fd, const char *path, int *out_fd, sw_error **err)
{
    *out_fd = openat(dir_fd, path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    return *out_fd >= 0 || sw_error_set_errno(err, errno, "cannot open the folder `%s`", path);
}

bool sw_dir_make(int dir_fd, const char *path, mode_t mode, sw_error **err)
{
    int result = mkdirat(dir_fd, path, mode);
    if (result != 0 && errno == ENOENT) {
        if (!sw_dir_make_parent(dir_fd, path, mode, err))
            return false;
        result = mkdirat(dir_fd, path, mode);
    }
    const int cause = errno;
    return result == 0 || sw_dir_exists(dir_fd, path) ||
           sw_error_set_errno(err, cause, "cannot make the folder `%s`", path);
}

bool sw_dir_make_parent(int dir_fd, const char *path, mode_t mode, sw_error **err)
{
    const char *slash = strrchr(path, '/');
    if (!slash || slash == path)
        return true;
    SW_AUTO_FREE char *parent = sw_str_dup((sw_str){path, (size_t)(slash - path)});
    return sw_dir_make(dir_fd, parent, mode, err);
}

bool sw_dir_sync(int dir_fd, const char *path, sw_error **err)
{
    SW_AUTO_FD int fd = -1;
    return sw_dir_open(dir_fd, path, &fd, err) &&
           (fsync(fd) == 0 || sw_error_set_errno(err, errno, "cannot sync the folder `%s`", path));
}

bool sw_dir_list(int dir_fd, const char *path, sw_arena *arena, sw_strings *out, sw_error **err)
{
    SW_AUTO_FD int fd = openat(dir_fd, path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    SW_AUTO(DIR) dir = fd < 0 ? NULL : fdopendir(fd);
    if (!dir)
        return errno == ENOENT || sw_error_set_errno(err, errno, "cannot list `%s`", path);
    SW_STEAL_FD(fd);
    for (;;) {
        errno = 0;
        const struct dirent *entry = readdir(dir);
        if (!entry)
            break;
        if (!sw_equal(entry->d_name, ".") && !sw_equal(entry->d_name, ".."))
            SW_PUSH(arena, out, sw_arena_text(arena, entry->d_name));
    }
    if (errno)
        return sw_error_set_errno(err, errno, "cannot list `%s`", path);
    sw_strings_sort(out);
    return true;
}

bool sw_dir_empty(int dir_fd, const char *path, sw_error **err)
{
    SW_AUTO_FD int fd = openat(dir_fd, path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (fd < 0)
        return errno == ENOENT || sw_error_set_errno(err, errno, "cannot remove `%s`", path);
    SW_AUTO(sw_arena) arena = sw_arena_new();
    sw_strings names = {0};
    if (!sw_dir_list(fd, ".", arena, &names, err))
        return false;
    SW_EACH (name, &names)
        if (!sw_path_remove(fd, *name, err))
            return false;
    return true;
}

bool sw_path_remove(int dir_fd, const char *path, sw_error **err)
{
    if (unlinkat(dir_fd, path, 0) == 0 || errno == ENOENT)
        return true;
    const int cause = errno;
    struct stat status;
    if (fstatat(dir_fd, path, &status, AT_SYMLINK_NOFOLLOW) != 0 || !S_ISDIR(status.st_mode))
        return sw_error_set_errno(err, cause, "cannot remove `%s`", path);
    if ((status.st_mode & S_IRWXU) != S_IRWXU && fchmodat(dir_fd, path, status.st_mode | S_IRWXU, 0) != 0)
        return sw_error_set_errno(err, errno, "cannot remove `%s`", path);
    return sw_dir_empty(dir_fd, path, err) && (unlinkat(dir_fd, path, AT_REMOVEDIR) == 0 || errno == ENOENT ||
                                               sw_error_set_errno(err, errno, "cannot remove `%s`", path));
}

static void remove_temporary(void *path)
{
    sw_path_remove(AT_FDCWD, path, NULL);
}

bool sw_dir_make_temporary(sw_arena *arena, const char *parent, const char **out, sw_error **err)
{
    if (parent && !sw_dir_make(AT_FDCWD, parent, 0700, err))
        return false;
    if (!parent)
        parent = getenv("TMPDIR");
    if (!parent || !*parent)
        parent = "/tmp";
    char *path = sw_arena_format(arena, "%s/swpm-XXXXXX", parent);
    if (!mkdtemp(path))
        return sw_error_set_errno(err, errno, "cannot make a temporary folder in `%s`", parent);
    *out = sw_arena_own(arena, path, remove_temporary);
    return true;
}

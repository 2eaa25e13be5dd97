/* Reading, replacing and locking files. */
#include "format/support/file.h"
#include "format/support/codec.h"
#include "format/support/pages.h"
#include "format/support/platform.h"
#include "format/support/text.h"
#include <errno.h>
#include <stdio.h>
#include <sys/file.h>
#include <unistd.h>

static bool too_large(size_t max_bytes, sw_error **err)
{
    return sw_error_raise(err, SW_FAILED, "too_large", "it is larger than the limit of %s",
                          sw_size_text(max_bytes).text);
}

/* Stops at `expected` bytes where that is known, which saves the read that finds the end. */
static bool read_until_end(int fd, size_t expected, size_t max_bytes, sw_buf *out, sw_error **err)
{
    const size_t capacity = out->capacity;
    char *start = sw_buf_reserve(out, expected + 1);
    if (out->capacity != capacity)
        sw_prefault(start, expected);
    for (size_t total = 0;;) {
        const size_t room = expected > total ? expected - total + 1 : 16 * SW_KIB;
        const ssize_t count = read(fd, sw_buf_reserve(out, room), room);
        if (count < 0 && errno == EINTR)
            continue;
        if (count < 0)
            return sw_error_set_errno(err, errno, "a read failed");
        sw_buf_set_length(out, out->length + (size_t)count);
        total += (size_t)count;
        if (total > max_bytes)
            return too_large(max_bytes, err);
        if (count == 0 || total == expected)
            return true;
    }
}

static void close_owned(void *fd)
{
    sw_auto_close(fd);
}

int sw_fd_own(sw_arena *arena, int fd)
{
    if (fd >= 0)
        *(int *)sw_arena_own(arena, SW_ARENA_NEW(arena, int), close_owned) = fd;
    return fd;
}

bool sw_fd_read_all(int fd, size_t max_bytes, sw_buf *out, sw_error **err)
{
    return read_until_end(fd, 0, max_bytes, out, err);
}

static bool read_opened(int fd, const char *path, size_t max_bytes, sw_buf *out, sw_error **err)
{
    struct stat status;
    if (fd < 0 || fstat(fd, &status) != 0)
        return sw_error_set_errno(err, errno, "cannot open `%s`", path);
    if (!S_ISREG(status.st_mode))
        return sw_error_set(err, "`%s` is not a plain file", path);
    const size_t size = (size_t)status.st_size;
    if (!(size > max_bytes ? too_large(max_bytes, err) : read_until_end(fd, size, max_bytes, out, err)))
        return sw_error_wrap(err, "cannot read `%s`", path);
    return true;
}

/* Without O_NONBLOCK, a pipe in the file's place would hang us. */
enum { READ_FLAGS = O_RDONLY | O_CLOEXEC | O_NONBLOCK };

bool sw_file_read(int dir_fd, const char *path, size_t max_bytes, sw_buf *out, sw_error **err)
{
    SW_AUTO_FD int fd = openat(dir_fd, path, READ_FLAGS);
    return read_opened(fd, path, max_bytes, out, err);
}

bool sw_file_read_optional(int dir_fd, const char *path, size_t max_bytes, sw_buf *out, bool *found, sw_error **err)
{
    SW_AUTO_FD int fd = openat(dir_fd, path, READ_FLAGS);
    const bool missing = fd < 0 && (errno == ENOENT || errno == ENOTDIR);
    if (found)
        *found = !missing;
    return missing || read_opened(fd, path, max_bytes, out, err);
}

bool sw_fd_write_all(int fd, sw_str bytes, sw_error **err)
{
    while (bytes.length) {
        const ssize_t count = write(fd, bytes.data, bytes.length);
        if (count < 0 && errno != EINTR)
            return sw_error_set_errno(err, errno, "a write failed");
        bytes = sw_str_slice(bytes, (size_t)SW_MAX(count, 0), bytes.length);
    }
    return true;
}

static mode_t folder_mode(unsigned flags)
{
    return flags & SW_WRITE_PRIVATE ? 0700 : 0777;
}

bool sw_staged_file_open(int dir_fd, const char *near_path, unsigned flags, sw_staged_file *file, sw_error **err)
{
    char suffix[13];
    sw_random_hex(suffix, sizeof suffix - 1);
    const char *slash = strrchr(near_path, '/');
    SW_AUTO_FREE char *path = sw_format("%.*s.tmp-%s", slash ? (int)(slash - near_path + 1) : 0, near_path, suffix);
    const mode_t mode = (flags & SW_WRITE_EXECUTABLE ? 0777 : 0666) & folder_mode(flags);
    const int open_flags = O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC;
    int fd = openat(dir_fd, path, open_flags, mode);
    if (fd < 0 && errno == ENOENT) {
        if (!sw_dir_make_parent(dir_fd, path, folder_mode(flags), err))
            return false;
        fd = openat(dir_fd, path, open_flags, mode);
    }
    if (fd < 0)
        return sw_error_set_errno(err, errno, "cannot write `%s`", near_path);
    *file = (sw_staged_file){.fd = fd, .dir_fd = dir_fd, .flags = flags, .temporary_path = SW_STEAL(path)};
    return true;
}

static int move_into_place(const sw_staged_file *file, const char *path)
{
    return (file->flags & SW_WRITE_NEW ? sw_platform_rename_new : renameat)(file->dir_fd, file->temporary_path,
                                                                            file->dir_fd, path);
}

bool sw_staged_file_commit(sw_staged_file *file, const char *path, sw_error **err)
{
    const bool sync = file->flags & SW_WRITE_SYNC;
    if (sync && fdatasync(file->fd) != 0)
        return sw_error_set_errno(err, errno, "cannot write `%s`", path);
    if (move_into_place(file, path) != 0) {
        if (errno != ENOENT || !sw_dir_make_parent(file->dir_fd, path, folder_mode(file->flags), NULL) ||
            move_into_place(file, path) != 0)
            return sw_error_set_errno(err, errno, "cannot write `%s`", path);
    }
    free(SW_STEAL(file->temporary_path));
    close(SW_STEAL_FD(file->fd));
    if (!sync)
        return true;
    const char *slash = strrchr(path, '/');
    SW_AUTO_FREE char *parent = sw_format("%.*s.", slash ? (int)(slash - path + 1) : 0, path);
    return sw_dir_sync(file->dir_fd, parent, err);
}

void sw_staged_file_release(sw_staged_file *file)
{
    if (!file->temporary_path)
        return;
    close(file->fd);
    unlinkat(file->dir_fd, file->temporary_path, 0);
    free(SW_STEAL(file->temporary_path));
}

bool sw_file_write(int dir_fd, const char *path, sw_str bytes, unsigned flags, sw_error **err)
{
    SW_AUTO_STAGED sw_staged_file file = {0};
    if (!sw_staged_file_open(dir_fd, path, flags, &file, err))
        return false;
    if (!sw_fd_write_all(file.fd, bytes, err))
        return sw_error_wrap(err, "cannot write `%s`", path);
    return sw_staged_file_commit(&file, path, err);
}

bool sw_file_write_in_place(int dir_fd, const char *path, sw_str bytes, sw_error **err)
{
    SW_AUTO_FD int fd = openat(dir_fd, path, O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC, 0666);
    if (fd < 0)
        return sw_error_set_errno(err, errno, "cannot write `%s`", path);
    return sw_fd_write_all(fd, bytes, err) || sw_error_wrap(err, "cannot write `%s`", path);
}

bool sw_file_exists(int dir_fd, const char *path)
{
    struct stat status;
    return fstatat(dir_fd, path, &status, AT_SYMLINK_NOFOLLOW) == 0;
}

bool sw_file_lock(int dir_fd, const char *path, int *out_fd, sw_error **err)
{
    const int flags = O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW;
    SW_AUTO_FD int fd = openat(dir_fd, path, flags, 0666);
    if (fd < 0 && errno == ENOENT) {
        if (!sw_dir_make_parent(dir_fd, path, 0700, err))
            return false;
        fd = openat(dir_fd, path, flags, 0666);
    }
    if (fd < 0 || flock(fd, LOCK_EX) != 0)
        return sw_error_set_errno(err, errno, "cannot lock `%s`", path);
    *out_fd = SW_STEAL_FD(fd);
    return true;
}

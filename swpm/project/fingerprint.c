/* Stat fingerprints. */
#include "swpm/project/fingerprint.h"
#include "format/support/file.h"
#include "format/support/platform.h"
#include <limits.h>

#define NANOSECONDS 1000000000L

static int64_t nanoseconds(struct timespec time)
{
    return (int64_t)((uint64_t)time.tv_sec * NANOSECONDS + (uint64_t)time.tv_nsec);
}

/* False when it has changed too recently. */
static bool add_status(sw_hasher *hasher, const struct stat *status, int64_t settled_before)
{
    const int64_t facts[] = {(int64_t)status->st_ino, status->st_size, status->st_mode, nanoseconds(status->st_mtim),
                             nanoseconds(status->st_ctim)};
    sw_hasher_add(hasher, facts, sizeof facts);
    /* Moving a folder into place sets its ctime and changes nothing in it. */
    struct timespec changed = S_ISDIR(status->st_mode) ? status->st_mtim : status->st_ctim;
    if (changed.tv_sec && !changed.tv_nsec)
        changed.tv_sec += 2; /* A file system that counts whole seconds. */
    return nanoseconds(changed) < settled_before;
}

uint64_t sw_fingerprint(int dir_fd, const char *folder, const char *paths, int64_t settled_before)
{
    SW_AUTO_FD int fd = folder ? openat(dir_fd, folder, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC) : -1;
    sw_hasher hasher;
    sw_hasher_start(&hasher);
    struct stat status = {0};
    if (folder && (fd < 0 || fstat(fd, &status) != 0 || !add_status(&hasher, &status, settled_before)))
        return SW_NO_FINGERPRINT;
    sw_str rest = sw_str_from(paths);
    for (sw_str next; sw_str_next(&rest, *SW_PATH_SEPARATOR, &next);) {
        char path[PATH_MAX];
        if (next.length >= sizeof path)
            return SW_NO_FINGERPRINT;
        memcpy(path, next.data, next.length);
        path[next.length] = '\0';
        if (fstatat(fd, path, &status, AT_SYMLINK_NOFOLLOW) != 0)
            status = (struct stat){0};
        if (!add_status(&hasher, &status, settled_before))
            return SW_NO_FINGERPRINT;
    }
    uint64_t fingerprint;
    const sw_digest digest = sw_hasher_finish(&hasher);
    memcpy(&fingerprint, digest.bytes, sizeof fingerprint);
    return fingerprint;
}

bool sw_fingerprint_holds(int dir_fd, const char *folder, const char *paths, uint64_t fingerprint)
{
    return fingerprint > SW_FINGERPRINT_WANTED && sw_fingerprint(dir_fd, folder, paths, INT64_MAX) == fingerprint;
}

int64_t sw_fingerprint_now(void)
{
    return nanoseconds(sw_platform_file_time());
}

const char *sw_fingerprint_paths(sw_arena *arena, const sw_file_list *files)
{
    SW_AUTO_BUF sw_buf paths = {0};
    const char *previous = "";
    SW_EACH (file, files) {
        for (const char *slash = strchr(file->path, '/'); slash; slash = strchr(slash + 1, '/')) {
            const size_t length = (size_t)(slash - file->path);
            if (strncmp(previous, file->path, length + 1) != 0)
                sw_buf_printf(&paths, "%.*s" SW_PATH_SEPARATOR, (int)length, file->path);
        }
        sw_buf_add_text(&paths, file->path);
        sw_buf_add_text(&paths, SW_PATH_SEPARATOR);
        previous = file->path;
    }
    return sw_arena_str(arena, sw_buf_view(&paths));
}

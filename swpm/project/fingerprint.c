/* Stat fingerprints. */
#include "swpm/project/fingerprint.h"
#include "format/support/file.h"
#include "format/support/parallel.h"
#include "format/support/platform.h"
#include <limits.h>

#define NANOSECONDS 1000000000L
enum { SLICE_BYTES = 4096 }; /* Of a list of paths: the share of one job. */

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

typedef struct {
    int fd;
    sw_str paths;
    int64_t settled_before;
    _Atomic uint64_t sum;
} survey;

static uint64_t finish(sw_hasher *hasher)
{
    uint64_t start;
    const sw_digest digest = sw_hasher_finish(hasher);
    memcpy(&start, digest.bytes, sizeof start);
    return start;
}

/* A slice holds the paths that start within its bytes. Fails, with no error, for a path that has just changed. */
static bool add_slice(void *user, size_t index, size_t worker, sw_error **err)
{
    (void)worker, (void)err;
    survey *s = user;
    sw_str rest = sw_str_slice(s->paths, index ? index * SLICE_BYTES - 1 : 0, SIZE_MAX);
    if (index)
        sw_str_cut(rest, *SW_PATH_SEPARATOR, NULL, &rest);
    sw_hasher hasher;
    sw_hasher_start(&hasher);
    for (sw_str next;
         s->paths.length - rest.length < (index + 1) * SLICE_BYTES && sw_str_next(&rest, *SW_PATH_SEPARATOR, &next);) {
        char path[PATH_MAX];
        if (next.length >= sizeof path)
            return false;
        memcpy(path, next.data, next.length);
        path[next.length] = '\0';
        struct stat status;
        if (fstatat(s->fd, path, &status, AT_SYMLINK_NOFOLLOW) != 0)
            status = (struct stat){0};
        if (!add_status(&hasher, &status, s->settled_before))
            return false;
    }
    s->sum += finish(&hasher);
    return true;
}

uint64_t sw_fingerprint(int dir_fd, const char *folder, const char *paths, int64_t settled_before)
{
    SW_AUTO_FD int fd = folder ? openat(dir_fd, folder, O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC) : -1;
    sw_hasher hasher;
    sw_hasher_start(&hasher);
    struct stat status;
    if (folder && (fd < 0 || fstat(fd, &status) != 0 || !add_status(&hasher, &status, settled_before)))
        return SW_NO_FINGERPRINT;
    survey s = {fd, sw_str_from(paths), settled_before, finish(&hasher)};
    const size_t slices = s.paths.length / SLICE_BYTES + 1;
    const bool settled = slices == 1 ? add_slice(&s, 0, 0, NULL) : sw_parallel_for(slices, add_slice, &s, NULL);
    return settled ? s.sum : SW_NO_FINGERPRINT;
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

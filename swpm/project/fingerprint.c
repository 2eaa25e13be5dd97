/* Stat fingerprints. */
#include "swpm/project/fingerprint.h"
#include "format/support/file.h"
#include "format/support/parallel.h"
#include "format/support/platform.h"
#include <limits.h>

#define NANOSECONDS 1000000000L
enum { SLICE_BYTES = 1024, SLICES_PER_THREAD = 4 }; /* Of a list of paths: the share of one job. */

static int64_t nanoseconds(struct timespec time)
{
    return (int64_t)((uint64_t)time.tv_sec * NANOSECONDS + (uint64_t)time.tv_nsec);
}

/* Returns when it last changed. */
static int64_t add_status(sw_hasher *hasher, const struct stat *status)
{
    const int64_t facts[] = {(int64_t)status->st_ino, status->st_size, status->st_mode, nanoseconds(status->st_mtim),
                             nanoseconds(status->st_ctim)};
    sw_hasher_add(hasher, facts, sizeof facts);
    /* Moving a folder into place sets its ctime and changes nothing in it. */
    struct timespec changed = S_ISDIR(status->st_mode) ? status->st_mtim : status->st_ctim;
    if (changed.tv_sec && !changed.tv_nsec)
        changed.tv_sec += 2; /* A file system that counts whole seconds. */
    return nanoseconds(changed);
}

typedef struct {
    int dir_fd;
    sw_str folder, paths;
    sw_glance shares[SW_MAX_WORKERS];
} survey;

static uint64_t finish(sw_hasher *hasher)
{
    uint64_t start;
    const sw_digest digest = sw_hasher_finish(hasher);
    memcpy(&start, digest.bytes, sizeof start);
    return start;
}

/* Where the first path starts that is not before this offset. */
static size_t path_start(sw_str paths, size_t offset)
{
    sw_str rest = paths;
    if (offset)
        sw_str_cut(sw_str_slice(paths, offset - 1, SIZE_MAX), *SW_PATH_SEPARATOR, NULL, &rest);
    return paths.length - rest.length;
}

/* The folder that holds all of these paths, with its slash. */
static sw_str common_folder(sw_str paths)
{
    sw_str common, path;
    sw_str_cut(paths, *SW_PATH_SEPARATOR, &common, NULL);
    while (sw_str_next(&paths, *SW_PATH_SEPARATOR, &path))
        while (common.length && (common.length >= path.length || common.data[common.length - 1] != '/' ||
                                 memcmp(common.data, path.data, common.length) != 0))
            common.length--;
    return common;
}

static bool join(sw_str folder, sw_str path, char out[PATH_MAX])
{
    if (folder.length + 1 + path.length >= PATH_MAX)
        return false;
    char *end = mempcpy(out, folder.data, folder.length);
    if (folder.length)
        *end++ = '/';
    *(char *)mempcpy(end, path.data, path.length) = '\0';
    return true;
}

/* Each path loses its first `skipped` bytes, and is looked for in `folder`. */
static void add_paths(sw_glance *glance, int dir_fd, sw_str folder, sw_str paths, size_t skipped)
{
    sw_hasher hasher;
    sw_hasher_start(&hasher);
    for (sw_str next; sw_str_next(&paths, *SW_PATH_SEPARATOR, &next);) {
        char path[PATH_MAX];
        struct stat status;
        const bool fits = join(folder, sw_str_slice(next, skipped, SIZE_MAX), path);
        if (!fits || fstatat(dir_fd, path, &status, AT_SYMLINK_NOFOLLOW) != 0)
            status = (struct stat){0};
        const int64_t changed_at = fits ? add_status(&hasher, &status) : INT64_MAX;
        glance->changed_at = SW_MAX(glance->changed_at, changed_at);
    }
    glance->sum += finish(&hasher);
}

/* For many paths it pays to open the folder that they share. */
static bool add_slice(void *user, size_t index, size_t worker, sw_error **err)
{
    (void)err;
    survey *s = user;
    const sw_str paths = sw_str_slice(s->paths, path_start(s->paths, index * SLICE_BYTES),
                                      path_start(s->paths, (index + 1) * SLICE_BYTES));
    const sw_str common = common_folder(paths);
    char path[PATH_MAX];
    SW_AUTO_FD int fd = join(s->folder, common, path) ? openat(s->dir_fd, path, O_PATH | O_DIRECTORY | O_CLOEXEC) : -1;
    sw_glance share = s->shares[worker]; /* A copy, since the shares have cache lines in common. */
    if (fd < 0)
        add_paths(&share, s->dir_fd, s->folder, paths, 0);
    else
        add_paths(&share, fd, SW_STR(""), paths, common.length);
    s->shares[worker] = share;
    return true;
}

sw_glance sw_fingerprint_glance(int dir_fd, const char *folder, const char *paths)
{
    survey s = {dir_fd, sw_str_from(folder), sw_str_from(paths)};
    sw_glance whole = {0};
    const size_t slices = s.paths.length / SLICE_BYTES + 1;
    if (slices == 1)
        add_paths(&whole, dir_fd, s.folder, s.paths, 0);
    else if (sw_parallel_for_light(slices, SLICES_PER_THREAD, add_slice, &s, NULL))
        for (const sw_glance *share = s.shares; share < s.shares + SW_MAX_WORKERS; share++)
            whole = (sw_glance){whole.sum + share->sum, SW_MAX(whole.changed_at, share->changed_at)};
    return whole;
}

uint64_t sw_fingerprint_finish(int dir_fd, const char *folder, sw_glance glance, int64_t settled_before)
{
    sw_hasher hasher;
    sw_hasher_start(&hasher);
    struct stat status;
    if (glance.changed_at >= settled_before ||
        (folder && (fstatat(dir_fd, folder, &status, AT_SYMLINK_NOFOLLOW) != 0 || !S_ISDIR(status.st_mode) ||
                    add_status(&hasher, &status) >= settled_before)))
        return SW_NO_FINGERPRINT;
    return finish(&hasher) + glance.sum;
}

uint64_t sw_fingerprint(int dir_fd, const char *folder, const char *paths, int64_t settled_before)
{
    return sw_fingerprint_finish(dir_fd, folder, sw_fingerprint_glance(dir_fd, folder, paths), settled_before);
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

/* Linux's answers to platform.h. */
#include "format/support/file.h"
#include "format/support/platform.h"
#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <link.h>
#include <sched.h>
#include <stdio.h>
#include <sys/sendfile.h>
#include <unistd.h>

size_t sw_platform_cpu_count(void)
{
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? (size_t)CPU_COUNT(&allowed) : 1;
}

char *sw_platform_own_path(sw_arena *arena)
{
    static const char marker;
    char path[PATH_MAX];
    Dl_info symbol;
    struct link_map *object = NULL;
    if (dladdr1(&marker, &symbol, (void **)&object, RTLD_DL_LINKMAP) && *object->l_name)
        return sw_arena_text(arena, realpath(object->l_name, path));
    const ssize_t length = readlink("/proc/self/exe", path, sizeof path);
    return length > 0 ? sw_arena_str(arena, (sw_str){path, (size_t)length}) : NULL;
}

char *sw_platform_boot_id(sw_arena *arena)
{
    char id[36];
    SW_AUTO_FD int fd = open("/proc/sys/kernel/random/boot_id", O_RDONLY | O_CLOEXEC);
    const ssize_t length = fd < 0 ? 0 : read(fd, id, sizeof id);
    return sw_arena_str(arena, length > 0 ? (sw_str){id, (size_t)length} : SW_STR("unknown"));
}

struct timespec sw_platform_file_time(void)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME_COARSE, &now);
    return now;
}

/* Two mounts of one file system share a device number. The kernel compares mounts before it looks at the names. */
bool sw_platform_same_mount(const char *a, const char *b)
{
    SW_AUTO_FREE char *from = sw_format("%s/.", a), *to = sw_format("%s/.", b);
    return rename(from, to) == 0 || errno != EXDEV;
}

int sw_platform_rename_new(int from_dir, const char *from, int to_dir, const char *to)
{
    if (renameat2(from_dir, from, to_dir, to, RENAME_NOREPLACE) == 0)
        return 0;
    if (errno != EINVAL)
        return -1;
    /* NFS has no such rename. A link never replaces, and a folder can replace only an empty one. */
    if (sw_dir_exists(from_dir, from))
        return renameat(from_dir, from, to_dir, to);
    return linkat(from_dir, from, to_dir, to, 0) == 0 ? unlinkat(from_dir, from, 0) : -1;
}

int sw_platform_exchange(int a_dir, const char *a, int b_dir, const char *b)
{
    return renameat2(a_dir, a, b_dir, b, RENAME_EXCHANGE);
}

int sw_platform_copy(int from_fd, int to_fd)
{
    const size_t step = 1024 * SW_MIB;
    ssize_t count;
    while ((count = copy_file_range(from_fd, NULL, to_fd, NULL, step, 0)) > 0)
        continue;
    /* That call stays within one file system. */
    if (count < 0 && (errno == EXDEV || errno == EINVAL || errno == EOPNOTSUPP || errno == ENOSYS))
        while ((count = sendfile(to_fd, from_fd, NULL, step)) > 0)
            continue;
    return (int)count;
}

int sw_platform_pipe(int fds[2])
{
    return pipe2(fds, O_CLOEXEC);
}

int sw_platform_sync_file_system(int fd)
{
    return syncfs(fd);
}

void sw_platform_exit(int status)
{
#ifdef SW_REPORTS_AT_EXIT
    exit(status);
#else
    fflush(NULL);
    _exit(status);
#endif
}

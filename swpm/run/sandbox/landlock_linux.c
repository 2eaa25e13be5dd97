/* Turns the paths that a skill may use into a Landlock rule set. */
#include "swpm/run/sandbox/sandbox.h"
#include <errno.h>
#include <fcntl.h>
#include <linux/landlock.h>
#include <linux/openat2.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Debian 12's header ends at ABI 2. */
#define ACCESS_TRUNCATE (1ULL << 14)
#define ACCESS_IOCTL_DEV (1ULL << 15)
#define SCOPE_ABSTRACT_SOCKETS_AND_SIGNALS 3ULL
enum { ABI_REFER = 2, ABI_TRUNCATE = 3, ABI_IOCTL_DEV = 5, ABI_SCOPES = 6 };

typedef struct {
    uint64_t handled_access_fs, handled_access_net, scoped;
} ruleset_attributes;

#define ACCESS_READ (LANDLOCK_ACCESS_FS_READ_FILE | LANDLOCK_ACCESS_FS_READ_DIR)
#define ACCESS_ON_FILES                                                                                                \
    (LANDLOCK_ACCESS_FS_EXECUTE | LANDLOCK_ACCESS_FS_READ_FILE | LANDLOCK_ACCESS_FS_WRITE_FILE | ACCESS_TRUNCATE |     \
     ACCESS_IOCTL_DEV)
#define ACCESS_NEVER_WITH_WRITE                                                                                        \
    (LANDLOCK_ACCESS_FS_EXECUTE | LANDLOCK_ACCESS_FS_MAKE_CHAR | LANDLOCK_ACCESS_FS_MAKE_BLOCK |                       \
     LANDLOCK_ACCESS_FS_MAKE_SOCK)

static uint64_t handled_access(long abi)
{
    return (LANDLOCK_ACCESS_FS_REFER - 1) | (abi >= ABI_REFER ? LANDLOCK_ACCESS_FS_REFER : 0) |
           (abi >= ABI_TRUNCATE ? ACCESS_TRUNCATE : 0) | (abi >= ABI_IOCTL_DEV ? ACCESS_IOCTL_DEV : 0);
}

static bool is_writable(sandbox_option kind)
{
    return kind == SANDBOX_WRITE || kind == SANDBOX_OVERLAY || kind == SANDBOX_GRANT_WRITE;
}

static uint64_t access_for(sandbox_option kind)
{
    if (is_writable(kind) || kind == SANDBOX_DEVICE)
        return ~ACCESS_NEVER_WITH_WRITE;
    return ACCESS_READ | (kind == SANDBOX_EXECUTE ? LANDLOCK_ACCESS_FS_EXECUTE : 0);
}

static bool allow(int ruleset, int fd, uint64_t access)
{
    struct landlock_path_beneath_attr rule = {.allowed_access = access, .parent_fd = fd};
    if (syscall(SYS_landlock_add_rule, ruleset, LANDLOCK_RULE_PATH_BENEATH, &rule, 0) == 0)
        return true;
    rule.allowed_access &= ACCESS_ON_FILES; /* It is no folder. */
    return errno == EINVAL && syscall(SYS_landlock_add_rule, ruleset, LANDLOCK_RULE_PATH_BENEATH, &rule, 0) == 0;
}

static int open_path(const sandbox_path *path)
{
    const bool granted = path->kind == SANDBOX_GRANT_READ || path->kind == SANDBOX_GRANT_WRITE;
    struct open_how how = {.flags = O_PATH | O_CLOEXEC, .resolve = granted ? RESOLVE_NO_SYMLINKS : 0};
    return (int)syscall(SYS_openat2, AT_FDCWD, path->path, &how, sizeof how);
}

bool landlock_prepare(sandbox *box)
{
    long abi = syscall(SYS_landlock_create_ruleset, NULL, 0, LANDLOCK_CREATE_RULESET_VERSION);
    if (abi < 0)
        return false;
    if (box->max_abi < abi)
        abi = box->max_abi;
    if (abi < 1) {
        errno = EOPNOTSUPP;
        return false;
    }

    const ruleset_attributes attributes = {.handled_access_fs = handled_access(abi),
                                           .scoped = abi >= ABI_SCOPES ? SCOPE_ABSTRACT_SOCKETS_AND_SIGNALS : 0};
    box->ruleset = (int)syscall(SYS_landlock_create_ruleset, &attributes, sizeof attributes, 0);
    if (box->ruleset < 0)
        return false;

    for (sandbox_path *path = box->paths; path < box->paths + box->path_count; path++) {
        const int fd = open_path(path);
        if (fd < 0)
            continue;
        if (!allow(box->ruleset, fd, access_for(path->kind) & attributes.handled_access_fs))
            return false;
        if (is_writable(path->kind))
            path->fd = fd;
        else
            close(fd);
    }
    return true;
}

bool landlock_enter(const sandbox *box)
{
    /* Runtimes read their own memory map and limits there. */
    const int self = open("/proc/self", O_PATH | O_CLOEXEC);
    if (self >= 0 && !allow(box->ruleset, self, ACCESS_READ))
        return false;
    return syscall(SYS_landlock_restrict_self, box->ruleset, 0) == 0;
}

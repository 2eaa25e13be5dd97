/* Decides the system calls that depend on more than a filter can see: sockets, signals, and a file's mode, times and
 * length. A skill could change a path while we look at it, so calls on files are never let through: we open the file,
 * judge what we opened, and make the change ourselves. */
#include "swpm/run/sandbox/sandbox.h"
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/seccomp.h>
#include <netinet/in.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

/* A verdict is 0 for done, an errno, or this. */
enum { LET_THROUGH = -1 };

typedef struct seccomp_notif request;
typedef struct {
    char text[64];
} proc_path;

static int judge_socket(sandbox *box, int family, int type_and_flags, int protocol)
{
    const int type = type_and_flags & ~(SOCK_CLOEXEC | SOCK_NONBLOCK);
    const bool plain_ip = (family == AF_INET || family == AF_INET6) && (type == SOCK_STREAM || type == SOCK_DGRAM) &&
                          (protocol == 0 || protocol == IPPROTO_TCP || protocol == IPPROTO_UDP);
    if (!plain_ip)
        return EACCES;
    if (box->network)
        return LET_THROUGH;

    /* Libraries such as urllib3 open one on import, only to see whether there is IPv6. */
    if (family == AF_INET6 && type == SOCK_STREAM && protocol == 0 && !box->probed_ipv6)
        box->probed_ipv6 = true;
    else
        sandbox_send(SANDBOX_DENIED_NETWORK, 0);
    return EACCES;
}

static int judge_signal(const sandbox *box, pid_t target)
{
    if (target <= 0)
        return target == 0 || target == -box->skill ? LET_THROUGH : EPERM;
    const pid_t group = getpgid(target);
    if (group < 0)
        return ESRCH;
    return group == box->skill ? LET_THROUGH : EPERM;
}

static proc_path own_descriptor(int fd)
{
    proc_path path;
    (void)snprintf(path.text, sizeof path.text, "/proc/self/fd/%d", fd);
    return path;
}

/* Fewer bytes than asked for are read where the caller's memory ends. */
static ssize_t read_memory(const request *call, uint64_t address, void *out, size_t size)
{
    proc_path path;
    (void)snprintf(path.text, sizeof path.text, "/proc/%u/mem", call->pid);
    const int fd = open(path.text, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return -1;
    const ssize_t count = pread(fd, out, size, (off_t)address);
    close(fd);
    return count;
}

/* Opens what the caller means by a folder descriptor and the path at `address` (0: the descriptor itself). */
static int open_target(const request *call, int folder, uint64_t address, int flags)
{
    char path[PATH_MAX] = "";
    if (address) {
        const ssize_t count = read_memory(call, address, path, sizeof path);
        if (count <= 0 || !memchr(path, '\0', (size_t)count)) {
            errno = EFAULT;
            return -1;
        }
    }

    /* The C library reaches a descriptor by this name, which here would mean one of ours. */
    static const char self[] = "/proc/self/";
    char full[PATH_MAX + sizeof(proc_path)];
    if (strncmp(path, self, sizeof self - 1) == 0)
        (void)snprintf(full, sizeof full, "/proc/%u/%s", call->pid, path + sizeof self - 1);
    else if (path[0] == '/')
        (void)snprintf(full, sizeof full, "%s", path);
    else if (folder == AT_FDCWD)
        (void)snprintf(full, sizeof full, "/proc/%u/cwd/%s", call->pid, path);
    else
        (void)snprintf(full, sizeof full, "/proc/%u/fd/%d%s%s", call->pid, folder, path[0] ? "/" : "", path);
    return open(full, O_PATH | O_CLOEXEC | (path[0] && (flags & AT_SYMLINK_NOFOLLOW) ? O_NOFOLLOW : 0));
}

static bool path_of(int fd, char out[PATH_MAX])
{
    const ssize_t length = readlink(own_descriptor(fd).text, out, PATH_MAX - 1);
    out[length < 0 ? 0 : length] = '\0';
    return length > 0;
}

static bool may_change(const sandbox *box, int fd)
{
    char target[PATH_MAX];
    char root[PATH_MAX];
    struct stat status;
    if (!path_of(fd, target) || fstat(fd, &status) != 0 || S_ISCHR(status.st_mode) || S_ISBLK(status.st_mode))
        return false;

    for (const sandbox_path *path = box->paths; path < box->paths + box->path_count; path++) {
        if (path->fd < 0 || !path_of(path->fd, root))
            continue;
        const size_t length = strlen(root);
        if (strncmp(target, root, length) == 0 && (target[length] == '/' || target[length] == '\0'))
            return path->kind != SANDBOX_OVERLAY || (status.st_mode & S_IWUSR);
    }
    return false;
}

typedef int change_function(const request *call, const char *path, uint64_t argument);

static int change_mode(const request *call, const char *path, uint64_t mode)
{
    (void)call;
    return chmod(path, (mode_t)mode & ACCESSPERMS);
}

static int change_length(const request *call, const char *path, uint64_t length)
{
    (void)call;
    return truncate(path, (off_t)length);
}

static int change_times(const request *call, const char *path, uint64_t address)
{
    struct timespec times[2];
    if (address && read_memory(call, address, times, sizeof times) != (ssize_t)sizeof times) {
        errno = EFAULT;
        return -1;
    }
    return utimensat(AT_FDCWD, path, address ? times : NULL, 0);
}

static int change_file(const sandbox *box, const request *call, int fd, change_function *change, uint64_t argument)
{
    if (fd < 0)
        return errno;
    int verdict = EPERM;
    if (may_change(box, fd))
        verdict = change(call, own_descriptor(fd).text, argument) == 0 ? 0 : errno;
    close(fd);
    return verdict;
}

static int judge(sandbox *box, const request *call)
{
    const __u64 *argument = call->data.args;
    const int first = (int)argument[0];
    switch (call->data.nr) {
    case SYS_socket: return judge_socket(box, first, (int)argument[1], (int)argument[2]);
    case SYS_kill:
    case SYS_tkill:
    case SYS_tgkill:
    case SYS_rt_sigqueueinfo:
    case SYS_rt_tgsigqueueinfo: return judge_signal(box, first);
#ifdef SYS_chmod
    case SYS_chmod:
        return change_file(box, call, open_target(call, AT_FDCWD, argument[0], 0), change_mode, argument[1]);
#endif
    case SYS_fchmod: return change_file(box, call, open_target(call, first, 0, 0), change_mode, argument[1]);
    case SYS_fchmodat:
        return change_file(box, call, open_target(call, first, argument[1], 0), change_mode, argument[2]);
    case SYS_truncate:
        return change_file(box, call, open_target(call, AT_FDCWD, argument[0], 0), change_length, argument[1]);
    case SYS_utimensat:
        return change_file(box, call, open_target(call, first, argument[1], (int)argument[3]), change_times,
                           argument[2]);
    default: return EPERM;
    }
}

void broker_answer(sandbox *box)
{
    request call;
    memset(&call, 0, sizeof call);
    if (ioctl(box->listener, SECCOMP_IOCTL_NOTIF_RECV, &call) != 0)
        return; /* The caller was interrupted or has ended. */

    const int verdict = judge(box, &call);
    struct seccomp_notif_resp response = {.id = call.id};
    if (verdict == LET_THROUGH)
        response.flags = SECCOMP_USER_NOTIF_FLAG_CONTINUE;
    else
        response.error = -verdict;
    (void)ioctl(box->listener, SECCOMP_IOCTL_NOTIF_SEND, &response);
}

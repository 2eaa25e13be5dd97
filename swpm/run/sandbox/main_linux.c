/* `swpm-sandbox`: starts one skill in confinement, watches it, and leaves nothing of it behind. See protocol.h. */
#include "swpm/run/family.h"
#include "swpm/run/sandbox/sandbox.h"
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/capability.h>
#include <linux/seccomp.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { CENSUS_INTERVAL_MS = 200, LAUNCH_STACK_BYTES = 32 * 1024, MAX_SCRATCH_DEPTH = 256, EXIT_USAGE = 2 };

static bool parse_orders(char **argv, sandbox *box)
{
    for (char **variable = box->environment; *argv && strcmp(*argv, "--") != 0; argv++) {
        const sandbox_option option = (sandbox_option)(*argv)[0];
        if (!option)
            return false;
        const char *value = *argv + 1;
        if (option == SANDBOX_NETWORK)
            box->network = true;
        else if (option == SANDBOX_UNCONFINED)
            box->unconfined = true;
        else if (option == SANDBOX_MEMORY)
            box->memory_bytes = strtoull(value, NULL, 10);
        else if (option == SANDBOX_MAX_ABI)
            box->max_abi = (int)strtol(value, NULL, 10);
        else if (option == SANDBOX_VARIABLE)
            *variable++ = *argv + 1;
        else
            box->paths[box->path_count++] = (sandbox_path){.kind = option, .path = value, .fd = -1};
    }
    box->argv = argv + 1;
    return argv[0] && argv[1];
}

/* For good, and for us as well: we change files on the skill's behalf. */
static bool drop_privileges(void)
{
    struct __user_cap_header_struct header = {.version = _LINUX_CAPABILITY_VERSION_3};
    struct __user_cap_data_struct none[_LINUX_CAPABILITY_U32S_3] = {{0}};
    return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 && syscall(SYS_capset, &header, none) == 0;
}

static void limit(int resource, rlim_t most)
{
    /* This fails only where the limit is already lower. */
    (void)setrlimit(resource, &(struct rlimit){most, most});
}

typedef struct {
    sandbox *box;
    sandbox_report failure;
} launch;

static sandbox_report_kind confine_and_execute(sandbox *box)
{
    if (setsid() < 0 || prctl(PR_SET_PDEATHSIG, SIGKILL) != 0)
        return SANDBOX_CANNOT_START;
    limit(RLIMIT_DATA, box->memory_bytes);
    limit(RLIMIT_FSIZE, SANDBOX_MAX_FILE_BYTES);
    limit(RLIMIT_CORE, 0);
    if (!box->unconfined) {
        if (!landlock_enter(box))
            return SANDBOX_NO_LANDLOCK;
        box->listener =
            (int)syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_NEW_LISTENER, &sandbox_filter);
        if (box->listener < 0)
            return SANDBOX_NO_SECCOMP;
    }
    execve(box->argv[0], box->argv, box->environment);
    return SANDBOX_CANNOT_START;
}

static int launch_in_child(void *argument)
{
    launch *attempt = argument;
    attempt->failure.kind = (int32_t)confine_and_execute(attempt->box);
    attempt->failure.value = errno;
    return EXIT_FAILURE;
}

/* Until it executes the program, the child shares our memory and descriptors: that is how its listener reaches us. */
static bool start_skill(sandbox *box, int *pidfd)
{
    _Alignas(16) char stack[LAUNCH_STACK_BYTES];
    launch attempt = {.box = box, .failure = {.kind = SANDBOX_STARTED}};
    box->skill = clone(launch_in_child, stack + sizeof stack,
                       CLONE_VM | CLONE_VFORK | CLONE_FILES | CLONE_PIDFD | SIGCHLD, &attempt, pidfd);
    if (box->skill < 0)
        attempt.failure = (sandbox_report){SANDBOX_CANNOT_START, errno};
    const bool started = attempt.failure.kind == SANDBOX_STARTED;
    sandbox_send((sandbox_report_kind)attempt.failure.kind, started ? box->skill : attempt.failure.value);
    return started;
}

/* The kernel's limits are for one process each, and root has none on their number. So we count as well. */
static bool within_limits(const sandbox *box)
{
    siginfo_t ended = {0};
    while (waitid(P_ALL, 0, &ended, WEXITED | WNOHANG | WNOWAIT) == 0 && ended.si_pid && ended.si_pid != box->skill)
        waitpid(ended.si_pid, NULL, 0);

    pid_t family[SANDBOX_MAX_PROCESSES + 1];
    const size_t count = sw_family_list(getpid(), family, SANDBOX_MAX_PROCESSES + 1);
    if (count > SANDBOX_MAX_PROCESSES) {
        sandbox_send(SANDBOX_OVER_PROCESSES, 0);
        return false;
    }
    uint64_t bytes = 0;
    for (size_t i = 0; i < count; i++)
        bytes += sw_family_member_bytes(family[i]);
    if (bytes > box->memory_bytes)
        sandbox_send(SANDBOX_OVER_MEMORY, 0);
    return bytes <= box->memory_bytes;
}

static int64_t now_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

/* Returns when the skill has ended, has gone over a limit, or is no longer wanted. */
static void watch(sandbox *box, int pidfd)
{
    enum { SKILL, CHANNEL, LISTENER, WATCHED };
    struct pollfd watched[WATCHED] = {{pidfd, POLLIN, 0}, {SANDBOX_CHANNEL_FD, POLLIN, 0}, {box->listener, POLLIN, 0}};
    int64_t counted_at = now_ms();
    while (poll(watched, WATCHED, CENSUS_INTERVAL_MS) >= 0 || errno == EINTR) {
        if (watched[SKILL].revents || watched[CHANNEL].revents)
            return;
        if (watched[LISTENER].revents & POLLIN)
            broker_answer(box);
        else if (watched[LISTENER].revents)
            watched[LISTENER].fd = -1;
        if (now_ms() - counted_at >= CENSUS_INTERVAL_MS) {
            if (!within_limits(box))
                return;
            counted_at = now_ms();
        }
    }
}

/* Orphans come to us, so there is no process left once we have no child. Returns the skill's wait status. */
static int end_family(const sandbox *box)
{
    int skill_status = 0;
    kill(-box->skill, SIGKILL);
    waitpid(box->skill, &skill_status, 0);
    for (pid_t ended; (ended = waitpid(-1, NULL, WNOHANG)) >= 0;) {
        if (ended > 0)
            continue;
        /* An unconfined skill can leave its process group. */
        pid_t family[SANDBOX_MAX_PROCESSES];
        const size_t count = sw_family_list(getpid(), family, SANDBOX_MAX_PROCESSES);
        for (size_t i = 0; i < count; i++)
            kill(family[i], SIGKILL);
        waitpid(-1, NULL, 0);
    }
    return skill_status;
}

/* NOLINTNEXTLINE(misc-no-recursion): the depth is bounded. */
static void remove_tree(int parent, const char *name, int depth)
{
    if (unlinkat(parent, name, AT_REMOVEDIR) == 0 || unlinkat(parent, name, 0) == 0 || depth > MAX_SCRATCH_DEPTH)
        return;
    if (fchmodat(parent, name, S_IRWXU, AT_SYMLINK_NOFOLLOW) != 0)
        return;
    const int fd = openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    DIR *folder = fd < 0 ? NULL : fdopendir(fd);
    if (!folder)
        return;
    for (const struct dirent *entry; (entry = readdir(folder));)
        if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
            remove_tree(fd, entry->d_name, depth + 1);
    closedir(folder);
    (void)unlinkat(parent, name, AT_REMOVEDIR);
}

static void run(sandbox *box)
{
    int pidfd = -1;
    if (prctl(PR_SET_CHILD_SUBREAPER, 1) != 0 || (!box->unconfined && !drop_privileges())) {
        sandbox_send(SANDBOX_CANNOT_START, errno);
    } else if (!box->unconfined && !landlock_prepare(box)) {
        sandbox_send(SANDBOX_NO_LANDLOCK, errno);
    } else if (start_skill(box, &pidfd)) {
        close_range(STDIN_FILENO, STDERR_FILENO, 0);
        watch(box, pidfd);
        sandbox_send(SANDBOX_ENDED, end_family(box));
    }
}

static bool receive(void *bytes, size_t size)
{
    for (size_t done = 0; done < size;) {
        const ssize_t count = recv(SANDBOX_CHANNEL_FD, (char *)bytes + done, size - done, 0);
        if (count <= 0)
            return false;
        done += (size_t)count;
    }
    return true;
}

static void obey(char *orders, size_t size)
{
    size_t count = 0;
    for (size_t at = 0; at < size; at += strlen(orders + at) + 1)
        count++;
    char **words = (char **)calloc(count + 1, sizeof *words);
    sandbox box = {.paths = calloc(count + 1, sizeof *box.paths),
                   .environment = (char **)calloc(count + 1, sizeof *box.environment),
                   .memory_bytes = RLIM_INFINITY,
                   .max_abi = INT_MAX,
                   .ruleset = -1,
                   .listener = -1};
    for (size_t i = 0; words && i < count; i++, orders += strlen(orders) + 1)
        words[i] = orders;
    if (words && box.paths && box.environment && parse_orders(words, &box))
        run(&box);
    else
        sandbox_send(SANDBOX_CANNOT_START, EINVAL);
    free((void *)box.environment);
    free(box.paths);
    free((void *)words);
}

/* None come when the call is refused first. */
static void await_orders(void)
{
    uint32_t size = 0;
    char *orders = receive(&size, sizeof size) ? calloc((size_t)size + 1, 1) : NULL;
    if (orders && receive(orders, size))
        obey(orders, size);
    free(orders);
}

int main(int argc, char **argv)
{
    if (argc != 2 || fcntl(SANDBOX_CHANNEL_FD, F_SETFD, FD_CLOEXEC) != 0) {
        (void)fputs(SANDBOX_PROGRAM " is a part of swpm: use `swpm run`\n", stderr);
        return EXIT_USAGE;
    }
    closefrom(SANDBOX_CHANNEL_FD + 1); /* A program that embeds libswpm may leak descriptors to its children. */

    const char *scratch = argv[1];
    const int failure = mkdir(scratch, S_IRWXU) == 0 ? 0 : errno;
    sandbox_send(SANDBOX_SCRATCH_MADE, failure);
    if (failure)
        return EXIT_FAILURE;
    await_orders();
    remove_tree(AT_FDCWD, scratch, 0);
    return EXIT_SUCCESS;
}

/* The system-call filter, which closes Landlock's gaps. This program runs during the build and writes the filter to
 * the C file that it is given, since compiling it takes longer than the rest of a cold call. */
#include <errno.h>
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <linux/sockios.h>
#include <sched.h>
#include <seccomp.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))
/* The kernel ignores the upper half of an `int`, so a comparison must too. */
#define HAS_BITS(argument, mask, bits) SCMP_CMP(argument, SCMP_CMP_MASKED_EQ, mask, bits)
#define IS_INT(argument, value) HAS_BITS(argument, 0xffffffffU, value)
#define IS_NOT(argument, value) SCMP_CMP(argument, SCMP_CMP_NE, value)
#define DENY SCMP_ACT_ERRNO(EPERM)

/* The lists below judge every call of Linux 6.1. Newer ones, such as fchmodat2, are answered as by that kernel. */
enum { FIRST_UNJUDGED_CALL = 451, BINARY_TREE = 2, SOCKET_TYPE_MASK = 0xf, IOCTL_FAMILY_MASK = 0xff00 };

/* clang-format off */
/* broker_linux.c decides these. */
static const char *const brokered[] = {
    "socket",
    "kill", "tkill", "tgkill", "rt_sigqueueinfo", "rt_tgsigqueueinfo",
    "chmod", "fchmod", "fchmodat", "utimensat", "truncate",
    NULL,
};

static const char *const denied[] = {
    /* A file's owner and times, which Landlock does not guard. */
    "chown", "fchown", "lchown", "fchownat", "utime", "utimes", "futimesat",
    /* Leaving the process group by which all of a skill's processes are ended. */
    "setsid", "setpgid",
    /* Other processes, and what is shared with them by number. */
    "ptrace", "process_vm_readv", "process_vm_writev", "process_madvise", "process_mrelease", "pidfd_getfd",
    "pidfd_send_signal", "kcmp", "migrate_pages", "move_pages", "ioprio_set",
    "shmget", "shmat", "shmctl", "semget", "semop", "semtimedop", "semctl", "msgget", "msgsnd", "msgrcv", "msgctl",
    "mq_open", "mq_unlink", "add_key", "request_key", "keyctl",
    /* Namespaces and mounts, and parts of the kernel that no skill needs. Others need a capability, and it has none. */
    "unshare", "setns", "mount", "umount2", "pivot_root", "open_tree", "move_mount", "fsopen", "fspick",
    "mount_setattr", "bpf", "perf_event_open", "userfaultfd", "syslog", "quotactl", "quotactl_fd", "modify_ldt",
    "name_to_handle_at", "open_by_handle_at", "fanotify_init", "inotify_add_watch",
    NULL,
};

/* Copying tools carry on after this answer. */
static const char *const unsupported[] = {
    "setxattr", "lsetxattr", "fsetxattr", "removexattr", "lremovexattr", "fremovexattr", "getxattr", "lgetxattr", NULL,
};

/* A filter cannot see what these do. Their callers fall back on older calls. */
static const char *const absent[] = {"clone3", "openat2", "io_uring_setup", "io_uring_enter", "io_uring_register", NULL};
/* clang-format on */

/* Calls that a machine does not have are passed over by the library. */
static void add_rule(scmp_filter_ctx filter, uint32_t action, const char *call, unsigned count,
                     const struct scmp_arg_cmp *conditions)
{
    if (seccomp_rule_add_array(filter, action, seccomp_syscall_resolve_name(call), count, conditions) != 0) {
        fprintf(stderr, "cannot add the rule for %s\n", call);
        abort();
    }
}
#define ADD_WHEN(filter, action, call, ...)                                                                            \
    add_rule(filter, action, call, COUNT(((struct scmp_arg_cmp[]){__VA_ARGS__})), (struct scmp_arg_cmp[]){__VA_ARGS__})

static void add_all(scmp_filter_ctx filter, uint32_t action, const char *const *calls)
{
    for (; *calls; calls++)
        add_rule(filter, action, *calls, 0, NULL);
}

static void guard_opening(scmp_filter_ctx filter, const char *call, unsigned flags)
{
    /* Before ABI 3 the first would empty a file that may only be read. The second asks Landlock for no right at all. */
    ADD_WHEN(filter, SCMP_ACT_ERRNO(EACCES), call, HAS_BITS(flags, O_ACCMODE | O_TRUNC, O_RDONLY | O_TRUNC));
    ADD_WHEN(filter, SCMP_ACT_ERRNO(EACCES), call, HAS_BITS(flags, O_ACCMODE, O_ACCMODE));
}

static void forbid_set_id_files(scmp_filter_ctx filter, unsigned bit)
{
    static const unsigned creating[] = {O_CREAT, O_TMPFILE};
    for (size_t i = 0; i < COUNT(creating); i++) {
        ADD_WHEN(filter, DENY, "open", HAS_BITS(1, creating[i], creating[i]), HAS_BITS(2, bit, bit));
        ADD_WHEN(filter, DENY, "openat", HAS_BITS(2, creating[i], creating[i]), HAS_BITS(3, bit, bit));
    }
    ADD_WHEN(filter, DENY, "creat", HAS_BITS(1, bit, bit));
    ADD_WHEN(filter, DENY, "mknod", HAS_BITS(1, bit, bit));
    ADD_WHEN(filter, DENY, "mknodat", HAS_BITS(2, bit, bit));
}

static void guard_files(scmp_filter_ctx filter)
{
    guard_opening(filter, "open", 1);
    guard_opening(filter, "openat", 2);
    forbid_set_id_files(filter, S_ISUID);
    forbid_set_id_files(filter, S_ISGID);

    /* File systems' own requests change a file's flags through a descriptor that was opened to read. */
    static const unsigned file_systems[] = {'f', 'v', 'X', 0x94, 0xf5};
    for (size_t i = 0; i < COUNT(file_systems); i++)
        ADD_WHEN(filter, SCMP_ACT_ERRNO(ENOTTY), "ioctl", HAS_BITS(1, IOCTL_FAMILY_MASK, file_systems[i] << 8));
}

static void guard_processes(scmp_filter_ctx filter)
{
    /* Typing into a terminal, and having the kernel signal a process of one's choice. */
    static const unsigned requests[] = {TIOCSTI, TIOCLINUX, FIOSETOWN, SIOCSPGRP};
    for (size_t i = 0; i < COUNT(requests); i++)
        ADD_WHEN(filter, DENY, "ioctl", IS_INT(1, requests[i]));
    static const unsigned commands[] = {F_SETOWN, F_SETOWN_EX, F_SETLEASE, F_NOTIFY};
    for (size_t i = 0; i < COUNT(commands); i++)
        ADD_WHEN(filter, DENY, "fcntl", IS_INT(1, commands[i]));

    static const char *const only_on_itself[] = {"prlimit64", "sched_setaffinity", "sched_setscheduler",
                                                 "sched_setparam", "sched_setattr"};
    for (size_t i = 0; i < COUNT(only_on_itself); i++)
        ADD_WHEN(filter, DENY, only_on_itself[i], IS_NOT(0, 0));
    ADD_WHEN(filter, DENY, "setpriority", IS_NOT(0, PRIO_PROCESS));
    ADD_WHEN(filter, DENY, "setpriority", IS_NOT(1, 0));

    /* The other namespaces need this one first. */
    ADD_WHEN(filter, DENY, "clone", HAS_BITS(0, CLONE_NEWUSER, CLONE_NEWUSER));
    /* A datagram pair could still send to any named socket. For AF_UNIX, SOCK_RAW is the same thing. */
    ADD_WHEN(filter, DENY, "socketpair", HAS_BITS(1, SOCKET_TYPE_MASK, SOCK_DGRAM));
    ADD_WHEN(filter, DENY, "socketpair", HAS_BITS(1, SOCKET_TYPE_MASK, SOCK_RAW));
    ADD_WHEN(filter, DENY, "socketpair", IS_NOT(0, AF_UNIX));
}

static void print_instruction(FILE *out, const struct sock_filter *instruction)
{
    fprintf(out, "    {%u, %u, %u, %uU},\n", instruction->code, instruction->jt, instruction->jf, instruction->k);
}

static bool print_filter(scmp_filter_ctx filter, FILE *out)
{
    /* The library cannot say "every call from this number on". Jumps are relative, so these can go in front. */
    static const struct sock_filter preface[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0),
        BPF_JUMP(BPF_JMP | BPF_JGE | BPF_K, FIRST_UNJUDGED_CALL, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | ENOSYS),
    };
    FILE *compiled = tmpfile();
    if (!compiled || seccomp_export_bpf(filter, fileno(compiled)) != 0 || fseek(compiled, 0, SEEK_SET) != 0)
        return false;

    fputs("#include \"swpm/run/sandbox/sandbox.h\"\nstatic struct sock_filter instructions[] = {\n", out);
    for (size_t i = 0; i < COUNT(preface); i++)
        print_instruction(out, &preface[i]);
    for (struct sock_filter instruction; fread(&instruction, sizeof instruction, 1, compiled) == 1;)
        print_instruction(out, &instruction);
    fputs("};\nconst struct sock_fprog sandbox_filter = {sizeof instructions / sizeof *instructions, instructions};\n",
          out);
    return fclose(compiled) == 0;
}

int main(int argc, char **argv)
{
    scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ALLOW);
    /* The machine that builds need not be one that can run the filter. */
    if (argc != 2 || !filter || seccomp_api_set(6) != 0 ||
        seccomp_attr_set(filter, SCMP_FLTATR_ACT_BADARCH, SCMP_ACT_KILL_PROCESS) != 0 ||
        seccomp_attr_set(filter, SCMP_FLTATR_CTL_OPTIMIZE, BINARY_TREE) != 0)
        return EXIT_FAILURE;

    add_all(filter, SCMP_ACT_NOTIFY, brokered);
    add_all(filter, DENY, denied);
    add_all(filter, SCMP_ACT_ERRNO(EOPNOTSUPP), unsupported);
    add_all(filter, SCMP_ACT_ERRNO(ENOSYS), absent);
    guard_files(filter);
    guard_processes(filter);

    FILE *out = fopen(argv[1], "we");
    const bool written = out && print_filter(filter, out) && fclose(out) == 0;
    seccomp_release(filter);
    return written ? EXIT_SUCCESS : EXIT_FAILURE;
}

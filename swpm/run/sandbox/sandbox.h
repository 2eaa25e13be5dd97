/* The parts of `swpm-sandbox`. It starts for every cold call, so it is static and uses the C library alone. */
#pragma once
#include "swpm/run/sandbox/protocol.h"
#include <linux/filter.h>
#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

typedef struct {
    sandbox_option kind;
    const char *path;
    int fd; /* Stays open for a writable path, else -1. */
} sandbox_path;

typedef struct {
    sandbox_path *paths;
    size_t path_count;
    bool network, unconfined;
    uint64_t memory_bytes;
    int max_abi;
    char **argv, **environment;

    int ruleset;  /* Landlock's. */
    int listener; /* Where the system calls that the filter leaves to us arrive. */
    pid_t skill;  /* Also the process group of all that it starts. */
    bool probed_ipv6;
} sandbox;

void sandbox_send(sandbox_report_kind kind, int value);

/* These two give false and errno. The first is for the watcher, the second for the skill's process. */
bool landlock_prepare(sandbox *box);
bool landlock_enter(const sandbox *box);

/* Answers one waiting system call. */
void broker_answer(sandbox *box);

/* Written during the build by filter_compile_linux.c. */
extern const struct sock_fprog sandbox_filter;

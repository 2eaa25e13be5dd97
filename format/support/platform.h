/* What POSIX lacks. A port rewrites the files named *_linux.c. Those that return int give 0, or -1 and errno. */
#pragma once
#include "format/support/arena.h"

size_t sw_platform_cpu_count(void);
/* The file that holds this code, be it a program or libswpm. NULL if unknown. */
char *sw_platform_own_path(sw_arena *arena);
/* Differs after every restart of the machine. */
char *sw_platform_boot_id(sw_arena *arena);

int sw_platform_rename_new(int from_dir, const char *from, int to_dir, const char *to); /* EEXIST, never replaces. */
int sw_platform_exchange(int a_dir, const char *a, int b_dir, const char *b);           /* Swaps two in one step. */
/* Copies from one position to the end, sharing blocks where the file system can. */
int sw_platform_copy(int from_fd, int to_fd);
int sw_platform_pipe(int fds[2]); /* Both ends close on exec. */

/* What POSIX lacks. A port rewrites the files named *_linux.c. Those that return int give 0, or -1 and errno. */
#pragma once
#include "format/support/arena.h"
#include <time.h>

size_t sw_platform_cpu_count(void);
/* The file that holds this code, be it a program or libswpm. NULL if unknown. */
char *sw_platform_own_path(sw_arena *arena);
/* Differs after every restart of the machine. */
char *sw_platform_boot_id(sw_arena *arena);
/* A time that no file changed from now on will predate. */
struct timespec sw_platform_file_time(void);

/* Whether a rename from one existing folder to the other can work. */
bool sw_platform_same_mount(const char *a, const char *b);
int sw_platform_rename_new(int from_dir, const char *from, int to_dir, const char *to); /* EEXIST, never replaces. */
int sw_platform_exchange(int a_dir, const char *a, int b_dir, const char *b);           /* Swaps two in one step. */
/* Copies from one position to the end, sharing blocks where the file system can. */
int sw_platform_copy(int from_fd, int to_fd);
int sw_platform_sync_file_system(int fd); /* All that was written to the one that holds `fd`. */
/* For a program's main: flushes its output and ends, without the exit handlers in which libraries free memory. */
_Noreturn void sw_platform_exit(int status);
int sw_platform_pipe(int fds[2]); /* Both ends close on exec. */

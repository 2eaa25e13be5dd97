/* What the store needs that POSIX lacks. Each gives 0, or -1 and errno. */
#pragma once
#include <sys/types.h>

/* Waits until all that was written to the file system of `fd` is on disk. */
int store_sync_file_system(int fd);
/* For good, and with no other group. */
int store_become_user(uid_t user, gid_t group);

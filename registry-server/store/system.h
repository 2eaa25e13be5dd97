/* What the store needs that POSIX lacks. Each gives 0, or -1 and errno. */
#pragma once
#include <sys/types.h>

/* Sends what was written to a file on its way to the disk, and does not wait. */
int store_start_writeback(int fd);
/* Asks that the folders made in this one be placed apart, as `chattr +T` does. Only ext4 and its kin know how. */
int store_spread_folders(int dir_fd);
/* For good, and with no other group. */
int store_become_user(uid_t user, gid_t group);

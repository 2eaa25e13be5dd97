/* What the store needs that POSIX lacks. */
#include "registry-server/store/system.h"
#include <fcntl.h>
#include <grp.h>
#include <linux/fs.h>
#include <sys/ioctl.h>
#include <unistd.h>

int store_start_writeback(int fd)
{
    return sync_file_range(fd, 0, 0, SYNC_FILE_RANGE_WRITE);
}

int store_spread_folders(int dir_fd)
{
    int flags = 0;
    if (ioctl(dir_fd, FS_IOC_GETFLAGS, &flags) != 0)
        return -1;
    flags |= FS_TOPDIR_FL;
    return ioctl(dir_fd, FS_IOC_SETFLAGS, &flags);
}

int store_become_user(uid_t user, gid_t group)
{
    return setgroups(0, NULL) == 0 && setgid(group) == 0 ? setuid(user) : -1;
}

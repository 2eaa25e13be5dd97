/* What the store needs that POSIX lacks. */
#include "registry-server/store/system.h"
#include <grp.h>
#include <unistd.h>

int store_sync_file_system(int fd)
{
    return syncfs(fd);
}

int store_become_user(uid_t user, gid_t group)
{
    return setgroups(0, NULL) == 0 && setgid(group) == 0 ? setuid(user) : -1;
}

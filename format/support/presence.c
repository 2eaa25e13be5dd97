/* Tells a missing path from one that cannot be looked at. */
#include "format/support/presence.h"
#include <errno.h>

bool sw_path_status(const char *path, struct stat *out, sw_error **err)
{
    if (lstat(path, out) == 0)
        return true;
    *out = (struct stat){0};
    return errno == ENOENT || errno == ENOTDIR || sw_error_set_errno(err, errno, "cannot look at `%s`", path);
}

bool sw_path_presence(const char *path, bool *present, sw_error **err)
{
    struct stat status;
    const bool known = sw_path_status(path, &status, err);
    *present = status.st_mode != 0;
    return known;
}

/* Opens the package of a log entry. */
#include "registry-server/database/contents.h"
#include "keys/registry/submission.h"
#include <errno.h>
#include <fcntl.h>

static void close_package(void *fd)
{
    sw_auto_close(fd);
}

bool contents_open(int registry_fd, const sw_entry *entry, sw_package_reader *reader, sw_arena *arena,
                   release_contents *out, sw_error **err)
{
    const sw_registry_path path = sw_package_path(&entry->package_digest);
    int *fd = sw_arena_own(arena, SW_ARENA_NEW(arena, int), close_package);
    *fd = openat(registry_fd, path.text, O_RDONLY | O_CLOEXEC);
    if (*fd < 0)
        return sw_error_set_errno(err, errno, "cannot open `%s`", path.text);
    if (!sw_release_open((sw_package_source){.fd = *fd}, arena, &out->release, err) ||
        !sw_entry_check_release(entry, &out->release, err) ||
        !sw_release_inspect(&out->release, reader, arena, &out->files, &out->skill, err))
        return sw_error_wrap(err, "cannot read `%s`", path.text);
    return true;
}

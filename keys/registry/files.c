/* A registry's paths, and reading them from a folder. */
#include "keys/registry/files.h"
#include "format/package.h"
#include "format/support/file.h"
#include <inttypes.h>
#include <stdio.h>

sw_registry_path sw_package_path(const sw_digest *package_digest)
{
    sw_registry_path path;
    (void)snprintf(path.text, sizeof path.text, SW_PACKAGES_FOLDER "/%s" SW_PACKAGE_SUFFIX,
                   sw_digest_hex(package_digest).text);
    return path;
}

sw_registry_path sw_digest_path(const char *folder, const sw_digest *digest)
{
    sw_registry_path path;
    (void)snprintf(path.text, sizeof path.text, "%s/%s", folder, sw_digest_hex(digest).text);
    return path;
}

sw_registry_path sw_root_path(uint64_t version)
{
    sw_registry_path path;
    (void)snprintf(path.text, sizeof path.text, "root/%" PRIu64, version);
    return path;
}

bool sw_registry_fetch_folder(void *user, sw_registry_file *files, size_t count, sw_error **err)
{
    const int *dir_fd = user;
    for (sw_registry_file *file = files; file < files + count; file++) {
        if (!sw_file_read_optional(*dir_fd, file->path.text, file->max_bytes, &file->body, &file->found, err))
            return false;
    }
    return true;
}

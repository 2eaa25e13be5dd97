/* A package against its log entry. */
#include "registry-server/store/release_check.h"
#include "keys/registry/submission.h"
#include "keys/registry/writer.h"

static bool check_digest(const sw_entry *entry, const sw_package *package, sw_error **err)
{
    sw_digest digest;
    if (!sw_package_hash(package, 0, &digest, err))
        return false;
    return (package->size == entry->package_size && sw_digest_equal(&digest, &entry->package_digest)) ||
           sw_error_refuse(err, "digest_mismatch", "it is not the file that its publisher asked to log");
}

bool store_check_release(const sw_entry *entry, sw_package_source source, sw_package_reader *reader, sw_arena *arena,
                         sw_str *about, sw_error **err)
{
    SW_AUTO(sw_arena) scratch = sw_arena_new();
    sw_release release;
    sw_file_list files = {0};
    sw_skill *skill = NULL;
    if (!sw_release_open(source, scratch, &release, err) || !check_digest(entry, &release.package, err) ||
        !sw_entry_check_release(entry, &release, err) ||
        !sw_release_inspect(&release, reader, scratch, &files, &skill, err))
        return sw_error_wrap(err, "the package of `%s` %s is not sound", entry->subject, entry->version);
    *about = sw_catalog_about(arena, skill);
    return true;
}

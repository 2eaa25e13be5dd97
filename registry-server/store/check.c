/* The check of a whole registry. */
#include "registry-server/store/check.h"
#include "format/support/file.h"
#include "keys/registry/copy.h"
#include "keys/registry/replay.h"
#include "keys/registry/snapshot.h"
#include "registry-server/store/commit.h"
#include "registry-server/store/names.h"
#include "registry-server/store/release_check.h"
#include <errno.h>
#include <inttypes.h>

typedef struct {
    store *registry;
    store_report *report;
    sw_package_reader *packages;
    sw_writer *writer; /* NULL for a mirror. */
} checking;

static bool check_package(void *user, const sw_entry *entry, sw_error **err)
{
    const checking *check = user;
    store *registry = check->registry;
    check->report->entries++;
    if (entry->kind != SW_LOG_PUBLISH)
        return true;
    check->report->releases++;

    const sw_registry_path path = sw_package_path(&entry->package_digest);
    SW_AUTO_FD int fd = openat(registry->public_fd, path.text, O_RDONLY | O_CLOEXEC);
    SW_AUTO(sw_arena) scratch = sw_arena_new();
    SW_AUTO(sw_error) fault = NULL;
    sw_str about;
    if (fd < 0 && errno == ENOENT && !check->writer) {
        check->report->absent++;
        return true;
    }
    if (fd < 0)
        sw_error_set_errno(&fault, errno, "cannot open the package of `%s` %s", entry->subject, entry->version);
    else if (store_check_release(entry, (sw_package_source){.fd = fd}, check->packages, scratch, &about, &fault))
        return !check->writer || sw_writer_describe(check->writer, entry, about, err);

    SW_AUTO_FREE char *problem = sw_error_text(fault);
    SW_PUSH(registry->arena, &check->report->damaged, sw_arena_format(registry->arena, "%s: %s", path.text, problem));
    return true;
}

static bool holds(const store *registry, const char *path, sw_str bytes)
{
    SW_AUTO_BUF sw_buf present = {0};
    return sw_file_read(registry->public_fd, path, bytes.length, &present, NULL) &&
           sw_str_equal(sw_buf_view(&present), bytes);
}

static bool expect_file(void *user, const char *path, sw_str bytes, sw_error **err)
{
    const checking *check = user;
    return holds(check->registry, path, bytes) || sw_error_refuse(err, "damaged", "`%s` is missing or damaged", path);
}

static bool check_mirror(checking *check, sw_error **err)
{
    sw_reader *reader = NULL;
    if (store_read(check->registry, SW_STR(""), &reader, err) &&
        sw_registry_replay(reader, check_package, check, err) &&
        sw_registry_copy(reader, &(sw_copy_options){.put = expect_file, .user = check}, err))
        return true;
    return !sw_error_is(*err, "not_a_registry") && sw_error_hint(err, "a mirror is mended by making it again");
}

static bool repair_file(void *user, const char *path, sw_str bytes, sw_error **err)
{
    const checking *check = user;
    store *registry = check->registry;
    if (holds(registry, path, bytes))
        return true;
    if (!sw_equal(path, SW_HEAD_PATH)) /* Which always differs, by its time. */
        SW_PUSH(registry->arena, &check->report->repaired, sw_arena_text(registry->arena, path));
    return store_put(registry, path, bytes, err);
}

static bool rebuild_from_bundle(void *user, const sw_bundle *bundle, sw_error **err)
{
    checking *check = user;
    for (unsigned i = 0; i < bundle->tile.width; i++) {
        const sw_entry *entry = NULL;
        if (!sw_writer_apply(check->writer, bundle->entries[i], &entry, err))
            return sw_error_wrap(err, "entry %" PRIu64 " in `%s` is not sound", check->report->entries,
                                 sw_bundle_path(bundle->tile).text);
        if (!check_package(check, entry, err))
            return false;
    }
    return true;
}

/* The bundles are read without their tiles, which are derived too. The root over them all proves them. */
static bool rebuild_log(checking *check, sw_reader *reader, sw_error **err)
{
    if (!sw_reader_each_bundle(reader, &(sw_bundle_walk){.visit = rebuild_from_bundle, .user = check}, err))
        return false;
    const sw_digest root = sw_writer_log_root(check->writer);
    return sw_digest_equal(&root, &sw_reader_state(reader)->checkpoint.root) ||
           sw_error_refuse(err, "bad_log", "the entries under `tile/entries/` are not those that the head signs");
}

static bool rebuild(checking *check, sw_error **err)
{
    store *registry = check->registry;
    store_change change = {.registry = registry};
    journal pending;
    /* Recovery needs the index, and so may fail here. Then the journal is applied after the rebuilding. */
    SW_AUTO(sw_error) unrecovered = NULL;
    if (!store_lock(registry, err) ||
        (!store_read_level(registry, &change.reader, &unrecovered) &&
         !store_read(registry, SW_STR(""), &change.reader, err)) ||
        !journal_load(registry, &pending, err) || !sw_writer_open_empty(change.reader, &change.writer, err))
        return false;
    check->writer = change.writer;
    if (!rebuild_log(check, change.reader, err)) {
        if ((*err)->errnum == 0 && !sw_error_is(*err, "newer_format")) {
            sw_error_reclassify(err, SW_REFUSED, "bad_log");
            sw_error_hint(err, "the log cannot be made again: restore `tile/entries/` from a backup or a mirror");
        }
        return false;
    }
    return check->report->damaged.count > 0 ||
           (store_roll_forward(&change, &pending, repair_file, check, err) && store_names_forget(registry, err) &&
            (check->report->repaired.count == 0 || store_settle(registry, err)));
}

bool store_check(store *registry, store_report *out, sw_error **err)
{
    *out = (store_report){0};
    SW_AUTO(sw_package_reader) packages = sw_package_reader_new();
    checking check = {.registry = registry, .report = out, .packages = packages};
    return registry->is_mirror ? check_mirror(&check, err) : rebuild(&check, err);
}

/* Commits, and recovery from those that were interrupted. */
#include "registry-server/store/commit.h"
#include "format/support/file.h"
#include "format/support/platform.h"
#include "keys/registry/snapshot.h"
#include "registry-server/store/collect.h"
#include "registry-server/store/names.h"
#include "registry-server/store/state.h"
#include <errno.h>
#include <inttypes.h>

#define SETTLE_AT_JOURNAL_BYTES (16 * SW_MIB)
enum { MAX_HELD_FILES = 16 };

/* Empty when it cannot be read, which recovery mends or explains. */
static sw_str public_head(store *registry)
{
    SW_AUTO_BUF sw_buf head = {0};
    if (!sw_file_read(registry->public_fd, SW_HEAD_PATH, SW_HEAD_MAX_BYTES, &head, NULL))
        return SW_STR("");
    return (sw_str){sw_arena_str(registry->arena, sw_buf_view(&head)), head.length};
}

static bool is_level(store *registry, sw_str head)
{
    return head.length > 0 && store_state_is_level(registry, head);
}

bool store_peek_level(store *registry, sw_head *out)
{
    const sw_str head = public_head(registry);
    return is_level(registry, head) && sw_head_parse(head, out, NULL);
}

bool store_read_level(store *registry, sw_reader **out, sw_error **err)
{
    const sw_str head = public_head(registry);
    if (registry->is_mirror || is_level(registry, head))
        return store_read(registry, head, out, err);
    /* Most often this is someone else's commit, which is over once we have the lock. */
    return store_lock(registry, err) && (is_level(registry, public_head(registry)) || store_recover(registry, err)) &&
           store_read(registry, SW_STR(""), out, err);
}

bool store_change_begin(store *registry, store_change *out, sw_error **err)
{
    *out = (store_change){.registry = registry};
    if (!store_check_writable(registry, err) || !store_read_level(registry, &out->reader, err))
        return false;
    return sw_writer_open(out->reader, &out->writer, err) ||
           sw_error_hint(err, "the registry's operator can mend it with `swpm-registry check`");
}

bool store_change_is_current(const store_change *change)
{
    return is_level(change->registry, sw_reader_state(change->reader)->head);
}

bool store_change_record(store_change *change, const sw_entry *entry, sw_str about, sw_str package, sw_error **err)
{
    SW_PUSH(change->registry->arena, &change->items, (journal_item){entry->position, entry->text, about, package});
    return about.length == 0 || sw_writer_describe(change->writer, entry, about, err);
}

static bool write_files(const store_change *change, const sw_commit_options *options, sw_error **err)
{
    store *registry = change->registry;
    SW_EACH (item, &change->items) {
        if (item->package.length == 0)
            continue;
        const sw_digest digest = sw_sha256(item->package);
        if (!options->put(options->user, sw_package_path(&digest).text, item->package, err))
            return false;
    }
    sw_commit_result result;
    if (!sw_writer_commit(change->writer, options, &result, err))
        return false;
    store_mark_superseded(registry, &result.superseded);
    return store_state_set_level(registry, result.head, err);
}

static bool load_online_key(store *registry, sw_commit_options *options, sw_error **err)
{
    const sw_public_key *key = &sw_root_chain_newest(options->roots)->online_key;
    return store_load_key(registry, STORE_ONLINE_ROLE, key, &options->online_key, err) ||
           sw_error_hint(err, "with the root key, `swpm-registry rotate DIR online` makes a new one");
}

/* The first files of a commit are written while the disk takes its record, and get their names once it has. */
typedef struct {
    store *registry;
    journal_unsynced record;
    size_t count;
    sw_staged_file files[MAX_HELD_FILES];
    const char *paths[MAX_HELD_FILES];
} held_files;

static bool sync_and_name(void *user, sw_error **err)
{
    held_files *held = user;
    if (!journal_sync(held->registry, &held->record, err))
        return false;
    for (size_t i = 0; i < held->count; i++) {
        if (!sw_staged_file_commit(&held->files[i], held->paths[i], err))
            return false;
    }
    held->count = 0;
    return true;
}

static bool hold_or_put(void *user, const char *path, sw_str bytes, sw_error **err)
{
    held_files *held = user;
    if (held->record.length == 0 || held->count == MAX_HELD_FILES)
        return sync_and_name(held, err) && store_put(held->registry, path, bytes, err);
    held->paths[held->count] = sw_arena_text(held->registry->arena, path);
    return store_stage(held->registry, path, bytes, &held->files[held->count++], err);
}

static bool journal_and_write(const store_change *change, sw_error **err)
{
    store *registry = change->registry;
    held_files held = {.registry = registry};
    sw_commit_options options = {.roots = &change->reader->roots,
                                 .now = sw_clock_now(),
                                 .put = hold_or_put,
                                 .flush = sync_and_name,
                                 .user = &held};
    const bool written = load_online_key(registry, &options, err) &&
                         (change->items.count == 0 || journal_append(registry, &change->items, &held.record, err)) &&
                         write_files(change, &options, err);
    for (size_t i = 0; i < held.count; i++)
        sw_staged_file_release(&held.files[i]);
    /* After a failure too, recovery must find the record either on disk or gone. */
    return journal_sync(registry, &held.record, NULL) && written;
}

bool store_change_commit(store_change *change, sw_error **err)
{
    store *registry = change->registry;
    if (!journal_and_write(change, err))
        return false;

    /* The change stands whatever becomes of this housekeeping. `refresh` does the same, and reports failures. */
    if (registry->journal_end < SETTLE_AT_JOURNAL_BYTES || store_settle(registry, NULL))
        store_collect_if_due(registry, NULL);
    return true;
}

bool store_settle(store *registry, sw_error **err)
{
    sw_reader *reader = NULL;
    if (!store_read(registry, SW_STR(""), &reader, err))
        return false;
    if (sw_platform_sync_file_system(registry->public_fd) != 0)
        return sw_error_set_errno(err, errno, "cannot sync `%s`", registry->directory);
    const sw_str head = sw_reader_state(reader)->head;
    return journal_start(registry, head, err) && store_state_set_level(registry, head, err);
}

/* The sizes of the log where the journal starts and ends. Both are 0 without one. */
static void journal_span(const journal *pending, uint64_t *start, uint64_t *end)
{
    sw_head base;
    *start = sw_head_parse(pending->base_head, &base, NULL) ? base.checkpoint.size : 0;
    *end = *start + pending->items.count;
}

bool store_roll_forward(store_change *change, const journal *pending, sw_registry_put *put, void *user, sw_error **err)
{
    store *registry = change->registry;
    const sw_ledger *ledger = sw_writer_ledger(change->writer);
    uint64_t start = 0;
    uint64_t end = 0;
    journal_span(pending, &start, &end);
    if (ledger->size < start)
        return sw_error_refuse(err, "behind", "the public log has %" PRIu64 " entries, and once had %" PRIu64,
                               ledger->size, start);
    SW_EACH (item, &pending->items) {
        const sw_entry *entry = NULL;
        if (item->position == ledger->size && (!sw_writer_apply(change->writer, item->entry, &entry, err) ||
                                               !store_change_record(change, entry, item->about, item->package, err)))
            return false;
    }

    sw_root_chain roots;
    sw_commit_options options = {.roots = &roots, .now = sw_clock_now(), .put = put, .user = user};
    if (!store_read_roots(registry, &roots, err) || !load_online_key(registry, &options, err))
        return false;
    /* A journal that is missing, or older than the public folder, cannot be added to. It goes first, since writing the
     * files notes that all is level. */
    const bool outrun = pending->base_head.length == 0 || ledger->size > end;
    return (!outrun || (store_settle(registry, err) && store_state_clear(registry, err))) &&
           write_files(change, &options, err);
}

/* The public head is the place to start, unless files behind it may have been lost with the power. But one that is
 * ahead of the journal is never taken back, because clients may have seen it. */
static bool choose_start(store *registry, const journal *pending, sw_reader **out, sw_error **err)
{
    uint64_t start = 0;
    uint64_t end = 0;
    journal_span(pending, &start, &end);
    if (pending->base_head.length == 0)
        return store_read(registry, SW_STR(""), out, err);
    SW_AUTO(sw_error) unusable = NULL;
    if (store_read(registry, SW_STR(""), out, &unusable)) {
        const uint64_t size = sw_reader_state(*out)->checkpoint.size;
        if (size > end || (size >= start && store_state_is_of_this_boot(registry)))
            return true;
    } else if (unusable->errnum != 0 || sw_error_is(unusable, "newer_format")) {
        return sw_error_move(err, &unusable);
    }
    return store_read(registry, pending->base_head, out, err);
}

bool store_recover(store *registry, sw_error **err)
{
    journal pending;
    store_change change = {.registry = registry};
    if ((store_state_is_of_this_boot(registry) || store_names_forget(registry, err)) &&
        journal_load(registry, &pending, err) && choose_start(registry, &pending, &change.reader, err) &&
        sw_writer_open(change.reader, &change.writer, err) &&
        store_roll_forward(&change, &pending, store_put, registry, err))
        return true;
    if (sw_error_is(*err, "superseded") || (*err)->kind == SW_REFUSED)
        sw_error_hint(err, "`swpm-registry check` mends damaged files; after restoring a backup, run "
                           "`swpm-registry new-epoch`");
    return sw_error_wrap(err, "cannot bring the registry's files level with its journal");
}

/* The journal's file: a format line, then records that are each "LENGTH DIGEST" and that many bytes. The first is the
 * base head. Each later one is a run of items: "POSITION ENTRY ABOUT PACKAGE", the last three being the lengths of the
 * bytes that follow. Zeros may follow the last record. */
#include "registry-server/store/journal.h"
#include "format/support/file.h"
#include "keys/log/fields.h"
#include "keys/registry/head.h"
#include "registry-server/store/system.h"
#include <errno.h>
#include <inttypes.h>
#include <unistd.h>

#define JOURNAL_MAX_BYTES (256 * SW_MIB)
#define RESERVE_BYTES (256 * SW_KIB)

static void add_frame(sw_str record, sw_buf *out)
{
    const sw_file_ref ref = sw_file_ref_of(record);
    sw_file_ref_write(&ref, out);
}

bool journal_start(store *registry, sw_str base_head, sw_error **err)
{
    SW_AUTO_BUF sw_buf bytes = {0};
    sw_buf_add_text(&bytes, "swpm journal 1\n");
    add_frame(base_head, &bytes);
    sw_buf_add(&bytes, base_head);
    registry->journal_end = bytes.length;
    return sw_file_write(registry->private_fd, SW_JOURNAL_FILE, sw_buf_view(&bytes), SW_WRITE_SYNC | SW_WRITE_PRIVATE,
                         err);
}

/* A sync is several times faster when it overwrites than when the file has grown, so the file grows in strides. */
static bool write_record(int fd, uint64_t start, sw_str frame, sw_str record, sw_error **err)
{
    const off_t size = lseek(fd, 0, SEEK_END);
    if (size < 0 || lseek(fd, (off_t)start, SEEK_SET) < 0)
        return sw_error_set_errno(err, errno, "a seek failed");
    const size_t reserve = start + frame.length + record.length > (uint64_t)size ? RESERVE_BYTES : 0;
    SW_AUTO_FREE char *zeros = sw_alloc(reserve + 1);
    return sw_fd_write_all(fd, frame, err) && sw_fd_write_all(fd, record, err) &&
           sw_fd_write_all(fd, (sw_str){zeros, reserve}, err);
}

/* After a failed sync a later one can succeed with these bytes still not on disk, so they must not be built on. */
static bool take_back(const store *registry, int fd, sw_error **err)
{
    if (ftruncate(fd, (off_t)registry->journal_end) != 0)
        sw_error_hint(err, "the change may still take effect");
    return sw_error_wrap(err, "cannot write the registry's journal");
}

bool journal_append(store *registry, const journal_items *items, journal_unsynced *out, sw_error **err)
{
    SW_AUTO_BUF sw_buf record = {0};
    SW_EACH (item, items) {
        sw_buf_printf(&record, "%" PRIu64 " %zu %zu %zu\n", item->position, item->entry.length, item->about.length,
                      item->package.length);
        sw_buf_add(&record, item->entry);
        sw_buf_add(&record, item->about);
        sw_buf_add(&record, item->package);
    }
    SW_AUTO_BUF sw_buf frame = {0};
    add_frame(sw_buf_view(&record), &frame);

    SW_AUTO_FD int fd = openat(registry->private_fd, SW_JOURNAL_FILE, O_WRONLY | O_CLOEXEC);
    if (fd < 0)
        return sw_error_set_errno(err, errno, "cannot open the registry's journal");
    if (!write_record(fd, registry->journal_end, sw_buf_view(&frame), sw_buf_view(&record), err))
        return take_back(registry, fd, err);
    (void)store_start_writeback(fd); /* Only a head start: the sync reports any failure. */
    *out = (journal_unsynced){SW_STEAL_FD(fd), frame.length + record.length};
    return true;
}

bool journal_sync(store *registry, journal_unsynced *record, sw_error **err)
{
    const uint64_t length = record->length;
    if (length == 0)
        return true;
    SW_AUTO_FD int fd = record->fd;
    *record = (journal_unsynced){0};
    if (fdatasync(fd) != 0) {
        sw_error_set_errno(err, errno, "a sync failed");
        return take_back(registry, fd, err);
    }
    registry->journal_end += length;
    return true;
}

static bool take_bytes(sw_str *rest, uint64_t length, sw_str *out)
{
    *out = sw_str_slice(*rest, 0, length);
    *rest = sw_str_slice(*rest, length, rest->length);
    return out->length == length;
}

static bool take_record(sw_str *rest, sw_str *record)
{
    sw_str frame;
    sw_str after;
    sw_file_ref expected;
    if (!sw_str_cut(*rest, '\n', &frame, &after) || !sw_file_ref_parse(frame, JOURNAL_MAX_BYTES, &expected) ||
        !take_bytes(&after, expected.length, record))
        return false;
    const sw_file_ref actual = sw_file_ref_of(*record);
    if (!sw_file_ref_equal(&actual, &expected))
        return false;
    *rest = after;
    return true;
}

static bool take_item(sw_str *record, journal_item *out)
{
    sw_str line;
    uint64_t entry = 0;
    uint64_t about = 0;
    uint64_t package = 0;
    return sw_str_cut(*record, '\n', &line, record) && sw_field_number(&line, &out->position) &&
           sw_field_number(&line, &entry) && sw_field_number(&line, &about) && sw_field_number(&line, &package) &&
           take_bytes(record, entry, &out->entry) && take_bytes(record, about, &out->about) &&
           take_bytes(record, package, &out->package);
}

bool journal_parse(sw_str bytes, sw_arena *arena, journal *out, size_t *whole, sw_error **err)
{
    *out = (journal){0};
    *whole = bytes.length;
    sw_str rest = bytes;
    sw_str record;
    SW_AUTO(sw_error) unreadable = NULL;
    if (!sw_field_format_line(&rest, "journal", &unreadable) || !take_record(&rest, &record))
        return !sw_error_is(unreadable, "newer_format") || sw_error_move(err, &unreadable);
    out->base_head = record;
    while (take_record(&rest, &record)) {
        for (journal_item item; take_item(&record, &item);)
            SW_PUSH(arena, &out->items, item);
    }
    *whole -= rest.length;
    return true;
}

bool journal_load(store *registry, journal *out, sw_error **err)
{
    *out = (journal){0};
    SW_AUTO_FD int fd = openat(registry->private_fd, SW_JOURNAL_FILE, O_RDWR | O_CLOEXEC);
    if (fd < 0)
        return errno == ENOENT || sw_error_set_errno(err, errno, "cannot open the registry's journal");
    SW_AUTO_BUF sw_buf buffer = {0};
    if (!sw_fd_read_all(fd, JOURNAL_MAX_BYTES, &buffer, err))
        return sw_error_wrap(err, "cannot read the registry's journal");
    const size_t length = buffer.length;
    const sw_str bytes = {sw_arena_own(registry->arena, sw_buf_take(&buffer), free), length};
    size_t whole = 0;
    if (!journal_parse(bytes, registry->arena, out, &whole, err))
        return false;
    registry->journal_end = whole;
    if ((whole < length && ftruncate(fd, (off_t)whole) != 0) || fdatasync(fd) != 0)
        return sw_error_set_errno(err, errno, "cannot sync the registry's journal");
    return true;
}

bool journal_read_base(store *registry, sw_str *out, sw_error **err)
{
    const size_t enough = 2 * SW_HEAD_MAX_BYTES;
    char *start = sw_arena_alloc(registry->arena, enough);
    SW_AUTO_FD int fd = openat(registry->private_fd, SW_JOURNAL_FILE, O_RDONLY | O_CLOEXEC);
    const ssize_t length = fd < 0 ? -1 : read(fd, start, enough);
    if (length < 0)
        return sw_error_set_errno(err, errno, "cannot read the registry's journal");
    journal beginning;
    size_t whole = 0;
    if (!journal_parse((sw_str){start, (size_t)length}, registry->arena, &beginning, &whole, err))
        return false;
    *out = beginning.base_head;
    return true;
}

bool journal_ends_at(const store *registry, uint64_t end)
{
    SW_AUTO_FD int fd = openat(registry->private_fd, SW_JOURNAL_FILE, O_RDONLY | O_CLOEXEC);
    char last_and_next[2] = {0};
    return fd >= 0 && end > 0 && pread(fd, last_and_next, sizeof last_and_next, (off_t)end - 1) > 0 &&
           last_and_next[1] == 0;
}

/* Appends receipts. The file is the only state: under its lock, its last line says how the chain goes on. */
#include "format/support/clock.h"
#include "format/support/file.h"
#include "swpm/state/receipt_line.h"
#include <errno.h>
#include <pthread.h>
#include <sys/file.h>
#include <unistd.h>

struct sw_receipt_writer {
    pthread_mutex_t mutex;
    char *path;
    sw_seal_key key;
    int fd;
    ino_t inode;
    /* The end of the chain when the file had `size` bytes. */
    off_t size;
    uint64_t number;
    sw_digest hash;
    sw_buf pending;
};

static bool open_log(sw_receipt_writer *writer, sw_error **err)
{
    const int flags = O_RDWR | O_APPEND | O_CREAT | O_CLOEXEC;
    writer->size = -1;
    writer->fd = open(writer->path, flags, 0600);
    if (writer->fd < 0 && errno == ENOENT) {
        if (!sw_dir_make_parent(AT_FDCWD, writer->path, 0700, err))
            return false;
        writer->fd = open(writer->path, flags, 0600);
    }
    struct stat status;
    if (writer->fd < 0 || fstat(writer->fd, &status) != 0)
        return sw_error_set_errno(err, errno, "cannot open it");
    writer->inode = status.st_ino;
    return true;
}

bool sw_receipt_writer_open(sw_context *context, sw_receipt_writer **out, sw_error **err)
{
    SW_AUTO(sw_receipt_writer) writer = SW_NEW(sw_receipt_writer);
    pthread_mutex_init(&writer->mutex, NULL);
    writer->fd = -1;
    writer->path = sw_format("%s/" SW_RECEIPTS_FILE, context->data_dir);
    if (!sw_seal_key_load(context, SW_RECEIPTS_MAC_PURPOSE, &writer->key, err))
        return false;
    *out = SW_STEAL(writer);
    return true;
}

void sw_receipt_writer_free(sw_receipt_writer *writer)
{
    if (!writer)
        return;
    sw_auto_close(&writer->fd);
    pthread_mutex_destroy(&writer->mutex);
    sw_buf_release(&writer->pending);
    free(writer->path);
    free(writer);
}

/* The file may have been replaced by an editor, or moved away to start a new chain. Receipts go where the name leads.
 */
static bool lock_log(sw_receipt_writer *writer, off_t *size, sw_error **err)
{
    for (;;) {
        if (writer->fd < 0 && !open_log(writer, err))
            return false;
        if (flock(writer->fd, LOCK_EX) != 0) {
            if (errno == EINTR)
                continue;
            return sw_error_set_errno(err, errno, "cannot lock it");
        }
        struct stat status;
        const bool there = stat(writer->path, &status) == 0;
        if (!there && errno != ENOENT)
            return sw_error_set_errno(err, errno, "cannot look at it");
        if (there && status.st_ino == writer->inode) {
            *size = status.st_size;
            return true;
        }
        close(SW_STEAL_FD(writer->fd));
    }
}

static bool add_line(sw_receipt_writer *writer, const sw_receipt *receipt, const char *time, sw_error **err)
{
    const size_t start = writer->pending.length;
    writer->hash =
        sw_receipt_line_write(receipt, ++writer->number, &writer->hash, time, &writer->key, &writer->pending);
    return writer->pending.length - start <= SW_RECEIPT_MAX_BYTES ||
           sw_error_set(err, "the receipt is longer than %s", sw_size_text(SW_RECEIPT_MAX_BYTES).text);
}

/* Damage stays where `receipts verify` finds it, and the chain goes on after it. */
static bool find_chain_end(sw_receipt_writer *writer, sw_line_reader *reader, sw_str last, sw_error **err)
{
    writer->number = 0;
    writer->hash = last.length ? sw_sha256(sw_str_slice(last, 0, last.length - 1)) : (sw_digest){{0}};
    for (sw_str text = last; text.length; writer->number++) {
        SW_AUTO(sw_error) problem = NULL;
        sw_receipt_line line;
        if (sw_receipt_line_parse(text, &line, &problem)) {
            writer->number += line.number;
            return true;
        }
        if (sw_error_is(problem, "newer_format"))
            return sw_error_move(err, &problem);
        if (!sw_line_reader_next(reader, &text, err))
            return false;
    }
    return true;
}

/* Learns what other writers have added. Half a line, from a power cut, is replaced by a receipt that says so. */
static bool catch_up(sw_receipt_writer *writer, off_t *size, const char *time, sw_error **err)
{
    SW_AUTO_LINES sw_line_reader reader = {.fd = writer->fd, .end = (uint64_t)*size, .backward = true};
    sw_str last;
    if (!sw_line_reader_next(&reader, &last, err))
        return false;
    if (!last.length || sw_str_ends_with(last, "\n"))
        return find_chain_end(writer, &reader, last, err);

    SW_AUTO_BUF sw_buf members = {0};
    SW_AUTO(json_t) dropped = sw_json_from_str(sw_str_slice(last, 0, SW_KIB));
    sw_receipt_add_json(&members, "dropped", dropped);
    *size -= (off_t)last.length;
    if (!sw_line_reader_next(&reader, &last, err) || !find_chain_end(writer, &reader, last, err))
        return false;
    if (ftruncate(writer->fd, *size) != 0)
        return sw_error_set_errno(err, errno, "cannot remove its unfinished last line");
    return add_line(writer, &(sw_receipt){.kind = "repair", .members = sw_buf_view(&members)}, time, err);
}

static bool append_locked(sw_receipt_writer *writer, off_t size, const sw_receipt *receipts, size_t count,
                          sw_error **err)
{
    const sw_short_text time = sw_time_text(sw_clock_now());
    const bool up_to_date = size == writer->size;
    writer->size = -1;
    sw_buf_set_length(&writer->pending, 0);
    if (!up_to_date && !catch_up(writer, &size, time.text, err))
        return false;
    for (size_t i = 0; i < count; i++)
        if (!add_line(writer, &receipts[i], time.text, err))
            return false;
    if (!sw_fd_write_all(writer->fd, sw_buf_view(&writer->pending), err))
        return false;
    writer->size = size + (off_t)writer->pending.length;
    return true;
}

bool sw_receipt_writer_append(sw_receipt_writer *writer, const sw_receipt *receipts, size_t count,
                              uint64_t *last_number, sw_error **err)
{
    pthread_mutex_lock(&writer->mutex);
    off_t size = 0;
    const bool appended = lock_log(writer, &size, err) && append_locked(writer, size, receipts, count, err);
    if (writer->fd >= 0)
        flock(writer->fd, LOCK_UN);
    if (appended && last_number)
        *last_number = writer->number;
    pthread_mutex_unlock(&writer->mutex);
    return appended || sw_error_wrap(err, "cannot add a receipt to `%s`", writer->path);
}

bool sw_receipts_record(sw_context *context, const sw_receipt *receipts, size_t count, sw_error **err)
{
    SW_AUTO(sw_receipt_writer) writer = NULL;
    return count == 0 || (sw_receipt_writer_open(context, &writer, err) &&
                          sw_receipt_writer_append(writer, receipts, count, NULL, err));
}

/* Checks a chain of receipts, here or in an export, and makes exports. */
#include "format/support/file.h"
#include "swpm/state/receipt_line.h"
#include "swpm/state/receipt_log.h"
#include <errno.h>
#include <inttypes.h>
#include <sys/file.h>
#include <unistd.h>

#define HEAD_FILE "receipts/head.json"
#define ALTERED "receipts_altered"
enum { COPY_BYTES = 64 * 1024 };

/* One pass over a chain. */
typedef struct {
    const sw_seal_key *key;   /* NULL on another machine. */
    sw_receipt_head heads[2]; /* Each must lie on the chain. */
    size_t head_count;
    sw_receipt_since since;
    sw_short_text since_time;

    uint64_t number; /* Of the last receipt that was read. */
    sw_digest hash;
    bool hash_known;                     /* An export may start in the middle. */
    uint64_t since_number, since_offset; /* The first receipt that `since` takes. */
} chain_walk;

static bool open_sized(const char *path, int *fd, uint64_t *size, sw_error **err)
{
    struct stat status;
    *fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (*fd < 0 || flock(*fd, LOCK_SH) != 0 || fstat(*fd, &status) != 0 || flock(*fd, LOCK_UN) != 0)
        return sw_error_set_errno(err, errno, "cannot open `%s`", path);
    *size = (uint64_t)status.st_size;
    return S_ISREG(status.st_mode) || sw_error_set(err, "`%s` is not a plain file", path);
}

bool sw_receipts_open(sw_context *context, int *fd, uint64_t *size, sw_error **err)
{
    SW_AUTO_FREE char *path = sw_format("%s/" SW_RECEIPTS_FILE, context->data_dir);
    SW_AUTO(sw_error) problem = NULL;
    *size = 0;
    return open_sized(path, fd, size, &problem) || problem->errnum == ENOENT || sw_error_move(err, &problem);
}

static bool check_link(chain_walk *walk, sw_str text, sw_receipt_line *line, sw_error **err)
{
    /* An export may have passed through a program that writes CRLF or a byte-order mark. */
    if (!sw_str_take_suffix(&text, "\r\n") && !sw_str_take_suffix(&text, "\n"))
        return sw_error_refuse(err, ALTERED, "it is cut short");
    if (!sw_receipt_line_parse(sw_text_without_bom(text), line, err))
        return false;
    if (walk->key && !sw_receipt_line_is_ours(line, walk->key))
        return sw_error_refuse(err, ALTERED, "it was edited, or not written by this user's swpm");
    if (line->number != walk->number + 1)
        return sw_error_refuse(err, ALTERED, "it is receipt %" PRIu64 ", where %" PRIu64 " belongs", line->number,
                               walk->number + 1);
    if (walk->hash_known && !sw_str_is(line->previous, sw_digest_hex(&walk->hash).text))
        return sw_error_refuse(err, ALTERED, "it does not follow from the line before, so one of them was edited");

    walk->number = line->number;
    walk->hash = sw_sha256(line->text);
    walk->hash_known = true;
    for (const sw_receipt_head *head = walk->heads; head < walk->heads + walk->head_count; head++)
        if (head->last == walk->number && !sw_digest_equal(&head->hash, &walk->hash))
            return sw_error_refuse(err, ALTERED, "it is not the receipt that was signed at %s", head->time.text);
    return true;
}

static bool is_since(const chain_walk *walk, const sw_receipt_line *line)
{
    return line->number >= walk->since.number && sw_str_compare(line->time, sw_str_from(walk->since_time.text)) >= 0;
}

/* An export need not check again what it leaves out and a signed head covers. This passes over that part, but for its
 * last receipt, which proves where the rest starts. */
static bool skip_earlier(chain_walk *walk, int fd, uint64_t size, uint64_t *start, sw_error **err)
{
    const uint64_t covered = walk->head_count ? walk->heads[0].last : 0;
    SW_AUTO_LINES sw_line_reader reader = {.fd = fd, .end = size};
    for (uint64_t offset = 0, position = 1; offset < size; position++) {
        sw_str text;
        sw_receipt_line line;
        if (!sw_line_reader_next(&reader, &text, err))
            return false;
        if (!sw_receipt_line_parse(text, &line, NULL) || line.number != position || is_since(walk, &line) ||
            line.number > covered)
            break;
        *start = offset;
        walk->number = position - 1;
        walk->hash_known = position == 1;
        offset += text.length;
    }
    return true;
}

static bool walk_chain(chain_walk *walk, int fd, uint64_t offset, uint64_t size, sw_error **err)
{
    SW_AUTO_LINES sw_line_reader reader = {.fd = fd, .start = offset, .end = size};
    for (uint64_t position = offset ? walk->number + 1 : 1; offset < size; position++) {
        sw_str text;
        sw_receipt_line line;
        if (!sw_line_reader_next(&reader, &text, err) || !check_link(walk, text, &line, err))
            return sw_error_wrap(err, "line %" PRIu64, position);
        if (!walk->since_number && is_since(walk, &line)) {
            walk->since_number = line.number;
            walk->since_offset = offset;
        }
        offset += text.length;
    }
    if (!walk->since_number) {
        walk->since_number = walk->number + 1;
        walk->since_offset = size;
    }

    for (const sw_receipt_head *head = walk->heads; head < walk->heads + walk->head_count; head++)
        if (head->last > walk->number)
            return sw_error_refuse(err, ALTERED,
                                   "the end was cut off: there were %" PRIu64
                                   " receipts at %s, and the last one now is "
                                   "number %" PRIu64,
                                   head->last, head->time.text, walk->number);
    return true;
}

/* Shortens *size to the part before the head. */
static bool read_final_head(int fd, uint64_t *size, sw_receipt_head *out, sw_buf *head_line, sw_error **err)
{
    SW_AUTO_LINES sw_line_reader reader = {.fd = fd, .end = *size, .backward = true};
    sw_str line;
    do {
        if (!sw_line_reader_next(&reader, &line, err))
            return false;
        *size -= line.length;
    } while (line.length && !sw_str_trim(line).length);
    if (head_line)
        sw_buf_add(head_line, line);
    return sw_receipt_head_parse(line, out, err);
}

static bool add_head(chain_walk *walk, const char *path, sw_error **err)
{
    SW_AUTO_FD int fd = -1;
    uint64_t size;
    return open_sized(path, &fd, &size, err) &&
           (read_final_head(fd, &size, &walk->heads[walk->head_count++], NULL, err) ||
            sw_error_wrap(err, "cannot use `%s`", path));
}

static bool check_signers(const chain_walk *walk, const sw_receipt_head *head, const char *expected, sw_error **err)
{
    if (expected && !sw_equal(expected, head->key))
        return sw_error_refuse(err, ALTERED, "the signer is `%s`, not `%s`", head->key, expected);
    for (size_t i = 0; i < walk->head_count; i++)
        if (!sw_equal(walk->heads[i].key, head->key))
            return sw_error_refuse(err, ALTERED, "the earlier head is signed by `%s`, and these receipts by `%s`",
                                   walk->heads[i].key, head->key);
    return true;
}

static bool verify_export(chain_walk *walk, const sw_receipt_check *check, sw_receipt_head *out, sw_buf *head_line,
                          sw_error **err)
{
    SW_AUTO_FD int fd = -1;
    uint64_t size;
    if (!open_sized(check->export_path, &fd, &size, err) || !read_final_head(fd, &size, out, head_line, err) ||
        !check_signers(walk, out, check->key, err))
        return false;

    walk->number = out->first - 1;
    if (walk->head_count && walk->heads[0].last < walk->number)
        return sw_error_refuse(err, ALTERED,
                               "it starts at receipt %" PRIu64 ", so nothing joins it to a head at receipt %" PRIu64,
                               out->first, walk->heads[0].last);
    if (walk->head_count && walk->heads[0].last == walk->number) {
        walk->hash = walk->heads[0].hash;
        walk->hash_known = true;
    }
    walk->heads[walk->head_count++] = *out;
    if (!walk_chain(walk, fd, 0, size, err))
        return false;
    return (walk->number == out->last && (!walk->hash_known || sw_digest_equal(&walk->hash, &out->hash))) ||
           sw_error_refuse(err, ALTERED, "its head was not signed for these receipts");
}

/* The receipts stay open in *fd. The lock keeps an older head from replacing a newer one. */
static bool verify_own(sw_context *context, chain_walk *walk, const char *expected_key, int *fd, uint64_t *size,
                       sw_receipt_head *out, sw_buf *head_line, sw_error **err)
{
    SW_AUTO_FREE char *head_path = sw_format("%s/" HEAD_FILE, context->data_dir);
    SW_AUTO_FREE char *lock_path = sw_format("%s.lock", head_path);
    SW_AUTO_FD int lock = -1;
    sw_seal_key key;
    if (!sw_seal_key_load(context, SW_RECEIPTS_MAC_PURPOSE, &key, err) ||
        !sw_dir_make_parent(AT_FDCWD, lock_path, 0700, err) || !sw_file_lock(AT_FDCWD, lock_path, &lock, err) ||
        (sw_file_exists(AT_FDCWD, head_path) && !add_head(walk, head_path, err)) ||
        !sw_receipts_open(context, fd, size, err))
        return false;

    walk->key = &key;
    walk->hash_known = true;
    uint64_t start = 0;
    const bool intact = skip_earlier(walk, *fd, *size, &start, err) && walk_chain(walk, *fd, start, *size, err);
    walk->key = NULL;
    if (!intact) {
        sw_error_wrap(err, "the receipts in `%s/" SW_RECEIPTS_FILE "` do not verify", context->data_dir);
        return sw_error_hint(err, "keep that folder as evidence; moving it away starts a new chain");
    }

    /* A head must not outlive, in a power cut, the receipts that it speaks for. */
    if (*fd >= 0 && fdatasync(*fd) != 0)
        return sw_error_set_errno(err, errno, "cannot sync the receipts");
    *out = (sw_receipt_head){.first = walk->since_number, .last = walk->number, .hash = walk->hash};
    return sw_receipt_head_sign(context, out, head_line, err) && check_signers(walk, out, expected_key, err) &&
           sw_file_write(AT_FDCWD, head_path, sw_buf_view(head_line), SW_WRITE_PRIVATE | SW_WRITE_SYNC, err);
}

bool sw_receipts_verify(sw_context *context, const sw_receipt_check *check, sw_receipt_head *out, sw_buf *head_line,
                        sw_error **err)
{
    chain_walk walk = {0};
    if (check->head_path && !add_head(&walk, check->head_path, err))
        return false;
    if (check->export_path)
        return verify_export(&walk, check, out, head_line, err) ||
               sw_error_wrap(err, "`%s` does not verify", check->export_path);
    SW_AUTO_FD int fd = -1;
    uint64_t size;
    return verify_own(context, &walk, check->key, &fd, &size, out, head_line, err);
}

bool sw_receipts_export(sw_context *context, sw_receipt_since since, int fd, sw_receipt_head *out, sw_error **err)
{
    chain_walk walk = {.since = since, .since_time = sw_time_text(since.time)};
    SW_AUTO_FD int log = -1;
    SW_AUTO_BUF sw_buf head_line = {0};
    uint64_t size;
    if (!verify_own(context, &walk, NULL, &log, &size, out, &head_line, err))
        return false;

    SW_AUTO_FREE char *block = sw_alloc(COPY_BYTES);
    for (uint64_t offset = walk.since_offset; offset < size;) {
        const ssize_t count = pread(log, block, (size_t)SW_MIN(size - offset, COPY_BYTES), (off_t)offset);
        if (count <= 0)
            return sw_error_set_errno(err, count < 0 ? errno : EIO, "cannot read the receipts");
        if (!sw_fd_write_all(fd, (sw_str){block, (size_t)count}, err))
            return false;
        offset += (uint64_t)count;
    }
    return sw_fd_write_all(fd, sw_buf_view(&head_line), err);
}

/* The bytes of one fetched file, in memory or in a file. */
#include "swpm/sources/body.h"
#include "format/support/codec.h"
#include "format/support/platform.h"
#include "format/support/text.h"
#include <errno.h>
#include <unistd.h>

enum { PIECE_BYTES = 120 * 1024 };

void sw_body_release(sw_body *body)
{
    sw_running_digests_free(body->hashing);
    if (body->in_file)
        close(body->fd);
    if (body->spool_path)
        unlink(body->spool_path);
    free(body->spool_path);
    sw_buf_release(&body->bytes);
    *body = (sw_body){0};
}

sw_body sw_body_take(sw_body *body)
{
    const sw_body taken = *body;
    *body = (sw_body){0};
    return taken;
}

sw_package_source sw_body_package(const sw_body *body)
{
    return (sw_package_source){sw_buf_view(&body->bytes), body->in_file ? body->fd : 0,
                               body->has_digests ? &body->digests.payload : NULL};
}

bool sw_body_refuse_size(const char *name, uint64_t max_bytes, sw_error **err)
{
    return sw_error_raise(err, SW_FAILED, "too_large", "`%s` is larger than the %s expected", name,
                          sw_size_text(max_bytes).text);
}

/* The size is known, so no call is spent on finding the end. */
static bool read_sized(int fd, size_t size, sw_buf *out, sw_error **err)
{
    char *room = sw_buf_reserve(out, size);
    size_t filled = 0;
    while (filled < size) {
        const ssize_t count = read(fd, room + filled, size - filled);
        if (count == 0)
            break;
        if (count < 0 && errno != EINTR)
            return sw_error_set_errno(err, errno, "reading failed");
        filled += (size_t)SW_MAX(count, 0);
    }
    sw_buf_set_length(out, filled);
    return true;
}

bool sw_body_open(int dir_fd, const char *path, uint64_t max_bytes, bool may_stay_in_file, sw_body *out, bool *found,
                  sw_error **err)
{
    /* O_NONBLOCK, because the folder may be someone else's, with a pipe where a file should be. */
    SW_AUTO_FD int fd = openat(dir_fd, path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    *found = fd >= 0;
    if (fd < 0 && (errno == ENOENT || errno == ENOTDIR))
        return true;
    struct stat status;
    if (fd < 0 || fstat(fd, &status) != 0)
        return sw_error_set_errno(err, errno, "cannot open `%s`", path);
    if (!S_ISREG(status.st_mode))
        return sw_error_set(err, "`%s` is not a plain file", path);
    if ((uint64_t)status.st_size > max_bytes)
        return sw_body_refuse_size(path, max_bytes, err);
    if (may_stay_in_file && status.st_size > SW_BODY_MEMORY_MAX) {
        *out = (sw_body){.in_file = true, .fd = SW_STEAL_FD(fd), .size = (uint64_t)status.st_size};
        return true;
    }
    if (!read_sized(fd, (size_t)status.st_size, &out->bytes, err))
        return sw_error_wrap(err, "cannot read `%s`", path);
    out->size = out->bytes.length;
    return true;
}

bool sw_body_move_to_file(sw_body *body, const char *spool_dir, sw_error **err)
{
    char suffix[17];
    sw_random_hex(suffix, sizeof(suffix) - 1);
    SW_AUTO_FREE char *path = sw_format("%s/" SW_SPOOL_PREFIX "%s", spool_dir, suffix);
    const int fd = open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (fd < 0)
        return sw_error_set_errno(err, errno, "cannot make a file in `%s`", spool_dir);
    SW_AUTO_BUF sw_buf start = body->bytes;
    *body = (sw_body){.in_file = true, .fd = fd, .spool_path = SW_STEAL(path), .size = start.length};
    return sw_fd_write_all(fd, sw_buf_view(&start), err);
}

bool sw_body_append(sw_body *body, sw_str bytes, const char *spool_dir, sw_error **err)
{
    const bool outgrown = !body->in_file && spool_dir && body->size + bytes.length > SW_BODY_MEMORY_MAX;
    if (outgrown && !sw_body_move_to_file(body, spool_dir, err))
        return false;
    body->size += bytes.length;
    if (body->in_file)
        return sw_fd_write_all(body->fd, bytes, err);
    sw_buf_add(&body->bytes, bytes);
    return true;
}

bool sw_body_append_range(sw_body *body, int fd, uint64_t offset, uint64_t size, const char *spool_dir, sw_error **err)
{
    SW_AUTO_FREE char *piece = sw_realloc(NULL, SW_MIN(size, PIECE_BYTES) + 1);
    for (uint64_t done = 0; done < size;) {
        const ssize_t count = pread(fd, piece, SW_MIN(size - done, PIECE_BYTES), (off_t)(offset + done));
        if (count <= 0)
            return sw_error_set_errno(err, count < 0 ? errno : EIO, "reading failed");
        if (!sw_body_append(body, (sw_str){piece, (size_t)count}, spool_dir, err))
            return false;
        done += (uint64_t)count;
    }
    return true;
}

void sw_body_hash_ahead(sw_body *body)
{
    if (!body->in_file)
        return;
    if (!body->hashing)
        body->hashing = sw_running_digests_new(body->fd);
    sw_running_digests_follow(body->hashing, body->size);
}

static bool hash_in_memory(sw_body *body)
{
    SW_AUTO(sw_arena) scratch = sw_arena_new();
    sw_package package;
    if (body->in_file || !sw_package_open(sw_body_package(body), scratch, &package, NULL))
        return false;
    const sw_str whole = sw_buf_view(&body->bytes);
    const sw_str texts[] = {whole, sw_str_slice(whole, package.payload_offset, whole.length)};
    sw_digest digests[SW_COUNT(texts)];
    sw_sha256_each(texts, SW_COUNT(texts), digests);
    body->digests = (sw_package_digests){digests[0], digests[1]};
    return true;
}

void sw_body_finish_hashing(sw_body *body)
{
    body->has_digests =
        body->hashing ? sw_running_digests_finish(body->hashing, body->size, &body->digests) : hash_in_memory(body);
}

bool sw_body_rewind(const sw_body *body, sw_error **err)
{
    return !body->in_file || lseek(body->fd, 0, SEEK_SET) == 0 || sw_error_set_errno(err, errno, "cannot seek");
}

bool sw_body_digest(const sw_body *body, sw_digest *out, sw_error **err)
{
    if (body->in_file && !body->has_digests)
        return sw_sha256_fd(body->fd, out, NULL, err) && sw_body_rewind(body, err);
    *out = body->has_digests ? body->digests.whole : sw_sha256(sw_buf_view(&body->bytes));
    return true;
}

bool sw_body_write(const sw_body *body, int to_fd, sw_error **err)
{
    if (!body->in_file)
        return sw_fd_write_all(to_fd, sw_buf_view(&body->bytes), err);
    const bool copied = sw_platform_copy(body->fd, to_fd) == 0 || sw_error_set_errno(err, errno, "copying failed");
    return sw_body_rewind(body, err) && copied;
}

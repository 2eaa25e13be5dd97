/* One tar file as a store, for carrying by hand. It is only ever appended to, and a later member replaces an earlier
 * one of its name, as when tar unpacks it. So an interrupted write leaves the mirror as it was. */
#include "format/support/clock.h"
#include "format/support/map.h"
#include "swpm/sources/store.h"
#include <archive.h>
#include <archive_entry.h>
#include <errno.h>
#include <sys/file.h>
#include <unistd.h>

enum { TAR_BLOCK = 512, PIECE_BYTES = 128 * 1024, MAX_MEMBERS = 4 * 1000 * 1000 };

typedef struct {
    uint64_t offset, size;
} member;

typedef struct {
    sw_store store;
    sw_context *context;
    int fd;
    sw_map members;
    uint64_t end;           /* Of the last whole member, on opening. */
    struct archive *writer; /* Between the first put and a flush. */
    bool abandoned;
} tar_store;

typedef struct archive archive_reader;
typedef struct archive_entry archive_member;
SW_DEFINE_AUTO(archive_reader, archive_read_free)
SW_DEFINE_AUTO(archive_member, archive_entry_free)

static uint64_t padded(uint64_t size)
{
    return (size + TAR_BLOCK - 1) / TAR_BLOCK * TAR_BLOCK;
}

/* Stops at the first member that is not whole, which is where a cut-off write or copy ends. */
static bool index_members(tar_store *tar, uint64_t file_size, sw_error **err)
{
    SW_AUTO(archive_reader) reader = archive_read_new();
    archive_read_support_format_tar(reader);
    const bool opened = archive_read_open_fd(reader, tar->fd, TAR_BLOCK) == ARCHIVE_OK;
    archive_member *header = NULL;
    for (size_t count = 0; opened && archive_read_next_header(reader, &header) == ARCHIVE_OK; count++) {
        member *found = SW_ARENA_NEW(tar->store.arena, member);
        *found = (member){(uint64_t)archive_filter_bytes(reader, 0), (uint64_t)archive_entry_size(header)};
        if (count == MAX_MEMBERS)
            return sw_error_set(err, "`%s` holds more than %d files", tar->store.location, MAX_MEMBERS);
        if (found->size > file_size || found->offset + padded(found->size) > file_size)
            break;
        sw_str path = sw_str_from(archive_entry_pathname(header));
        sw_str_take_prefix(&path, "./");
        if (archive_entry_filetype(header) == AE_IFREG)
            sw_map_put(tar->store.arena, &tar->members, sw_arena_str(tar->store.arena, path), found);
        tar->end = found->offset + padded(found->size);
    }
    /* What follows `end` is overwritten, so a file has to show that it is a mirror. */
    if (file_size == 0 || sw_map_find(&tar->members, SW_MIRROR_NOTE_PATH) || sw_map_find(&tar->members, SW_HEAD_PATH))
        return true;
    sw_error_raise(err, SW_FAILED, "not_a_registry", "`%s` is not a mirror's tar file", tar->store.location);
    return sw_error_hint(err, "choose another file, or remove this one if it is of no use");
}

static bool read_member(const tar_store *tar, const member *found, const char *spool_dir, sw_body *out, sw_error **err)
{
    return (sw_body_append_range(out, tar->fd, found->offset, found->size, spool_dir, err) &&
            sw_body_rewind(out, err)) ||
           sw_error_wrap(err, "cannot read `%s`", tar->store.location);
}

static bool tar_get(sw_store *store, const sw_store_batch *batch, sw_error **err)
{
    const tar_store *tar = (tar_store *)store;
    for (size_t i = 0; i < batch->count; i++) {
        const sw_store_request *request = &batch->requests[i];
        const member *found = sw_map_find(&tar->members, request->path);
        if (found && found->size > request->max_bytes)
            return sw_body_refuse_size(request->path, request->max_bytes, err);
        SW_AUTO_BODY sw_body body = {0};
        if (!sw_context_proceed(tar->context, err) ||
            (found && !read_member(tar, found, request->large ? batch->spool_dir : NULL, &body, err)) ||
            !batch->arrived(batch->user, i, found ? &body : NULL, err))
            return false;
    }
    return true;
}

static uint64_t tar_size_of(sw_store *store, const char *path)
{
    const member *found = sw_map_find(&((tar_store *)store)->members, path);
    return found ? found->size : 0;
}

static bool writing_failed(const tar_store *tar, sw_error **err)
{
    const int errnum = tar->writer ? archive_errno(tar->writer) : errno;
    return sw_error_set_errno(err, errnum > 0 ? errnum : EIO, "cannot write to `%s`", tar->store.location);
}

static la_ssize_t write_piece(struct archive *writer, void *store, const void *bytes, size_t length)
{
    const tar_store *tar = store;
    SW_AUTO(sw_error) failure = NULL;
    if (tar->abandoned || sw_fd_write_all(tar->fd, (sw_str){bytes, length}, &failure))
        return (la_ssize_t)length;
    archive_set_error(writer, failure->errnum, "a write failed");
    return -1;
}

static bool start_writing(tar_store *tar, sw_error **err)
{
    if (ftruncate(tar->fd, (off_t)tar->end) != 0 || lseek(tar->fd, 0, SEEK_END) < 0)
        return writing_failed(tar, err);
    tar->writer = archive_write_new();
    archive_write_set_format_gnutar(tar->writer);
    archive_write_set_bytes_per_block(tar->writer, PIECE_BYTES);
    archive_write_set_bytes_in_last_block(tar->writer, 1);
    return archive_write_open(tar->writer, tar, NULL, write_piece, NULL) == ARCHIVE_OK || writing_failed(tar, err);
}

static bool write_content(tar_store *tar, const sw_body *body, sw_error **err)
{
    if (!body->in_file)
        return archive_write_data(tar->writer, body->bytes.data, body->size) == (ssize_t)body->size ||
               writing_failed(tar, err);
    SW_AUTO_FREE char *piece = sw_realloc(NULL, PIECE_BYTES);
    for (uint64_t done = 0; done < body->size;) {
        const ssize_t count = read(body->fd, piece, PIECE_BYTES);
        if (count <= 0 || archive_write_data(tar->writer, piece, (size_t)count) != count)
            return writing_failed(tar, err);
        done += (uint64_t)count;
    }
    return true;
}

static bool tar_put(sw_store *store, const char *path, sw_body *body, sw_error **err)
{
    tar_store *tar = (tar_store *)store;
    if (!tar->writer && !start_writing(tar, err))
        return false;
    SW_AUTO(archive_member) header = archive_entry_new();
    archive_entry_set_pathname(header, path);
    archive_entry_set_mode(header, AE_IFREG | 0644);
    archive_entry_set_size(header, (la_int64_t)body->size);
    archive_entry_set_mtime(header, sw_clock_now(), 0);
    if (archive_write_header(tar->writer, header) != ARCHIVE_OK)
        return writing_failed(tar, err);
    if (!write_content(tar, body, err))
        return false;
    tar->end += TAR_BLOCK + padded(body->size); /* Our paths fit in one header. */
    return true;
}

/* Synced, since the next thing that happens to a stick is that someone pulls it out. */
static bool tar_flush(sw_store *store, sw_error **err)
{
    tar_store *tar = (tar_store *)store;
    if (!tar->writer)
        return true;
    if (archive_write_close(tar->writer) != ARCHIVE_OK)
        return writing_failed(tar, err);
    archive_write_free(SW_STEAL(tar->writer));
    return fdatasync(tar->fd) == 0 || writing_failed(tar, err);
}

static void tar_close(void *store)
{
    tar_store *tar = store;
    tar->abandoned = true; /* Closing the writer pads a half-written member, which must not come to look whole. */
    archive_write_free(tar->writer);
    close(tar->fd);
}

bool sw_store_open_tar(sw_context *context, const char *location, const sw_store_options *options, sw_arena *arena,
                       sw_store **out, sw_error **err)
{
    if (options->writable && !sw_dir_make_parent(AT_FDCWD, location, 0777, err))
        return false;
    const int fd = open(location, (options->writable ? O_RDWR | O_CREAT : O_RDONLY) | O_CLOEXEC | O_NONBLOCK, 0666);
    if (fd < 0) {
        sw_error_set_errno(err, errno, "cannot open `%s`", location);
        return sw_error_reclassify(err, SW_FAILED, "unreachable");
    }
    tar_store *tar = SW_ARENA_NEW(arena, tar_store);
    *tar = (tar_store){
        {location, false, arena, tar_get, tar_size_of, tar_put, tar_flush, NULL}, .context = context, .fd = fd};
    *out = sw_arena_own(arena, tar, tar_close);
    struct stat status;
    if ((options->writable && flock(fd, LOCK_EX) != 0) || fstat(fd, &status) != 0)
        return sw_error_set_errno(err, errno, "cannot open `%s`", location);
    if (!S_ISREG(status.st_mode))
        return sw_error_set(err, "`%s` is neither a folder nor a plain file", location);
    return index_members(tar, (uint64_t)status.st_size, err);
}

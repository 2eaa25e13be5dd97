/* Builds packages of any size in bounded memory. */
#include "format/package_writer.h"
#include "format/support/file.h"
#include "format/support/path.h"
#include "format/support/platform.h"
#include <errno.h>
#include <unistd.h>

typedef struct {
    sw_packed_payload *payload;
    sw_hasher hasher;
} gathering;

/* Its folder is gone by the time that anything is written, so a crash leaves nothing large behind. */
static bool open_nameless_file(int *out_fd, sw_error **err)
{
    SW_AUTO(sw_arena) arena = sw_arena_new();
    const char *folder;
    if (!sw_dir_make_temporary(arena, NULL, &folder, err))
        return false;
    *out_fd = open(sw_path_join(arena, folder, "package"), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
    return *out_fd > 0 || sw_error_set_errno(err, errno, "cannot make a temporary file in `%s`", folder);
}

static bool gather(void *user, sw_str bytes, sw_error **err)
{
    gathering *into = user;
    sw_packed_payload *payload = into->payload;
    sw_hasher_add(&into->hasher, bytes.data, bytes.length);
    payload->size += bytes.length;
    sw_buf_add(&payload->tail, bytes);
    if (payload->tail.length < SW_PACKAGE_MEMORY_BYTES)
        return true;
    if ((!payload->fd && !open_nameless_file(&payload->fd, err)) ||
        !sw_fd_write_all(payload->fd, sw_buf_view(&payload->tail), err))
        return sw_error_wrap(err, "cannot keep the package in $TMPDIR");
    sw_buf_set_length(&payload->tail, 0);
    return true;
}

bool sw_payload_pack(sw_tree *tree, sw_arena *arena, sw_packed_payload *out, sw_error **err)
{
    gathering into = {.payload = out};
    sw_hasher_start(&into.hasher);
    if (!sw_payload_stream(tree, gather, &into, arena, &out->files, err))
        return false;
    out->digest = sw_hasher_finish(&into.hasher);
    return true;
}

void sw_packed_payload_release(sw_packed_payload *payload)
{
    sw_buf_release(&payload->tail);
    if (payload->fd > 0)
        close(payload->fd);
}

static bool append_file(int from_fd, int to_fd, sw_error **err)
{
    return (lseek(from_fd, 0, SEEK_SET) == 0 && sw_platform_copy(from_fd, to_fd) == 0) ||
           sw_error_set_errno(err, errno, "cannot write the package");
}

bool sw_package_assemble(sw_str envelope, const sw_packed_payload *payload, sw_arena *arena, sw_buf *memory,
                         sw_package_source *out, sw_error **err)
{
    sw_package_write_envelope(envelope, memory);
    if (!payload->fd) {
        sw_buf_add(memory, sw_buf_view(&payload->tail));
        *out = (sw_package_source){.bytes = sw_buf_view(memory)};
        return true;
    }
    *out = (sw_package_source){0};
    if (!open_nameless_file(&out->fd, err))
        return false;
    sw_fd_own(arena, out->fd);
    return sw_fd_write_all(out->fd, sw_buf_view(memory), err) && append_file(payload->fd, out->fd, err) &&
           sw_fd_write_all(out->fd, sw_buf_view(&payload->tail), err);
}

bool sw_package_save(const sw_package *package, const char *path, sw_error **err)
{
    if (package->source.fd <= 0)
        return sw_file_write(AT_FDCWD, path, package->source.bytes, 0, err);
    SW_AUTO_STAGED sw_staged_file file = {0};
    return sw_staged_file_open(AT_FDCWD, path, 0, &file, err) && append_file(package->source.fd, file.fd, err) &&
           sw_staged_file_commit(&file, path, err);
}

/* Hashes one file while writing it out, keeping it and showing it. Install's hot loop. */
#include "format/file_pass.h"
#include "format/support/encoding.h"
#include "format/support/file.h"
#include <errno.h>
#include <unistd.h>

/* Enough of a kept file for its reader to see that it is too large. */
enum { KEEP_MAX_BYTES = (4 << 20) + 1 };

/* Shows what has gathered, but for an unfinished last line that a later chunk may complete. */
static void show_piece(sw_file_pass *pass, const char *path, bool is_last)
{
    sw_str piece = sw_buf_view(&pass->piece), lines;
    if (!is_last && sw_str_cut_last(piece, '\n', &lines, NULL) && lines.length > piece.length / 2)
        piece.length = lines.length + 1;
    pass->options.inspect(pass->options.user, path, piece, pass->piece_line);
    if (!is_last)
        pass->piece_line += sw_text_count_newlines(piece);
    memmove(pass->piece.data, pass->piece.data + piece.length, pass->piece.length - piece.length);
    sw_buf_set_length(&pass->piece, pass->piece.length - piece.length);
}

static void show_chunk(sw_file_pass *pass, const sw_tree_file *file, sw_str chunk)
{
    if (chunk.length == file->size && chunk.length <= SW_TREE_PIECE_BYTES) {
        pass->options.inspect(pass->options.user, file->path, chunk, 1);
        return;
    }
    while (chunk.length) {
        if (pass->piece.length == SW_TREE_PIECE_BYTES)
            show_piece(pass, file->path, false);
        const size_t room = SW_TREE_PIECE_BYTES - pass->piece.length;
        sw_buf_add(&pass->piece, sw_str_slice(chunk, 0, room));
        chunk = sw_str_slice(chunk, room, chunk.length);
    }
}

static bool read_file(sw_file_pass *pass, sw_tree_file *file, int fd, sw_digest *digest, sw_error **err)
{
    const bool keeps = pass->options.keep && pass->options.keep(file->path);
    sw_buf_set_length(&pass->kept, 0);
    pass->piece_line = 1;
    sw_hasher hasher;
    sw_hasher_start(&hasher);
    for (;;) {
        sw_str chunk;
        if (!sw_tree_file_next(file, &chunk, err))
            return false;
        if (chunk.length == 0)
            break;
        if (digest)
            sw_hasher_add(&hasher, chunk.data, chunk.length);
        if (fd >= 0 && !sw_fd_write_all(fd, chunk, err))
            return sw_error_wrap(err, "cannot write `%s`", file->path);
        if (keeps)
            sw_buf_add(&pass->kept, sw_str_slice(chunk, 0, KEEP_MAX_BYTES - pass->kept.length));
        if (pass->options.inspect)
            show_chunk(pass, file, chunk);
    }
    if (digest)
        *digest = sw_hasher_finish(&hasher);
    if (pass->piece.length)
        show_piece(pass, file->path, true);
    if (keeps)
        sw_tree_add(pass->options.kept, file->path, sw_buf_view(&pass->kept), file->executable);
    return true;
}

bool sw_file_pass_run(sw_file_pass *pass, sw_tree_file *file, sw_digest *digest, sw_error **err)
{
    if (pass->dir_fd == SW_NOT_UNPACKING)
        return file->irregular || read_file(pass, file, -1, digest, err);
    if (file->irregular)
        return sw_tree_refuse_irregular(file->path, "not a plain file", err);
    SW_AUTO_FD int fd =
        openat(pass->dir_fd, file->path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, file->executable ? 0777 : 0666);
    if (fd < 0)
        return sw_error_set_errno(err, errno, "cannot create `%s`", file->path);
    if (!read_file(pass, file, fd, digest, err))
        return false;
    /* A network file system may report a full disk only now. */
    return close(SW_STEAL_FD(fd)) == 0 || errno == EINTR ||
           sw_error_set_errno(err, errno, "cannot write `%s`", file->path);
}

void sw_file_pass_release(sw_file_pass *pass)
{
    sw_buf_release(&pass->kept);
    sw_buf_release(&pass->piece);
}

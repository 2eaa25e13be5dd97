/* One pass over a tree that hashes each file, and may also write it out, keep it and show it. Install's hot loop. */
#include "format/support/encoding.h"
#include "format/support/file.h"
#include "format/tree.h"
#include <errno.h>
#include <unistd.h>

/* Enough of a kept file for its reader to see that it is too large. */
enum { NOT_UNPACKING = -1, KEEP_MAX_BYTES = (4 << 20) + 1 };

typedef struct {
    sw_tree_pass_options options;
    sw_arena *arena;
    sw_file_list files;
    int dir_fd;
    sw_str last_folder; /* Of the previous file. It exists, and so do its parents. */
    sw_buf kept, piece;
    size_t piece_line;
} tree_pass;

/* Files come in order, so the folders that the previous file lacks are the only ones to make. */
static bool make_parents(tree_pass *pass, const char *path, sw_error **err)
{
    const char *slash = strrchr(path, '/');
    const sw_str folder = {path, slash ? (size_t)(slash - path) + 1 : 0};
    size_t shared = 0;
    while (shared < SW_MIN(folder.length, pass->last_folder.length) && path[shared] == pass->last_folder.data[shared])
        shared++;
    for (size_t end = shared; end < folder.length; end++) {
        if (path[end] != '/')
            continue;
        SW_AUTO_FREE char *parent = sw_str_dup((sw_str){path, end});
        if (mkdirat(pass->dir_fd, parent, 0777) != 0 && errno != EEXIST)
            return sw_error_set_errno(err, errno, "cannot make the folder `%s`", parent);
    }
    pass->last_folder = folder;
    return true;
}

static bool create_file(tree_pass *pass, const sw_file_entry *entry, int *out_fd, sw_error **err)
{
    if (entry->irregular)
        return sw_tree_refuse_irregular(entry->path, "not a plain file", err);
    if (make_parents(pass, entry->path, err)) {
        *out_fd =
            openat(pass->dir_fd, entry->path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, entry->executable ? 0777 : 0666);
        if (*out_fd >= 0)
            return true;
        sw_error_set_errno(err, errno, "cannot create `%s`", entry->path);
    }
    /* When two paths collide, that is the better explanation. */
    SW_PUSH(pass->arena, &pass->files, *entry);
    return sw_file_list_check_collisions(&pass->files, err) && sw_error_false();
}

/* Shows what has gathered, but for an unfinished last line that a later chunk may complete. */
static void show_piece(tree_pass *pass, const char *path, bool is_last)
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

static void show_chunk(tree_pass *pass, const sw_file_entry *entry, sw_str chunk)
{
    if (chunk.length == entry->size && chunk.length <= SW_TREE_PIECE_BYTES) {
        pass->options.inspect(pass->options.user, entry->path, chunk, 1);
        return;
    }
    while (chunk.length) {
        if (pass->piece.length == SW_TREE_PIECE_BYTES)
            show_piece(pass, entry->path, false);
        const size_t room = SW_TREE_PIECE_BYTES - pass->piece.length;
        sw_buf_add(&pass->piece, sw_str_slice(chunk, 0, room));
        chunk = sw_str_slice(chunk, room, chunk.length);
    }
}

static bool read_file(tree_pass *pass, sw_tree_file *file, int fd, sw_file_entry *entry, sw_error **err)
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
        sw_hasher_add(&hasher, chunk.data, chunk.length);
        if (fd >= 0 && !sw_fd_write_all(fd, chunk, err))
            return sw_error_wrap(err, "cannot write `%s`", file->path);
        if (keeps)
            sw_buf_add(&pass->kept, sw_str_slice(chunk, 0, KEEP_MAX_BYTES - pass->kept.length));
        if (pass->options.inspect)
            show_chunk(pass, entry, chunk);
    }
    entry->digest = sw_hasher_finish(&hasher);
    if (pass->piece.length)
        show_piece(pass, entry->path, true);
    if (keeps)
        sw_tree_add(pass->options.kept, file->path, sw_buf_view(&pass->kept), file->executable);
    return true;
}

static bool pass_visit(void *user, sw_tree_file *file, sw_error **err)
{
    tree_pass *pass = user;
    sw_file_entry entry = {.path = sw_arena_text(pass->arena, file->path),
                           .size = file->size,
                           .executable = file->executable,
                           .irregular = file->irregular};
    SW_AUTO_FD int fd = -1;
    if (pass->dir_fd != NOT_UNPACKING && !create_file(pass, &entry, &fd, err))
        return false;
    if (!file->irregular && !read_file(pass, file, fd, &entry, err))
        return false;
    if (fd >= 0 && pass->options.written)
        pass->options.written(pass->options.user, &entry, fd);
    /* A network file system may report a full disk only now. */
    if (fd >= 0 && close(SW_STEAL_FD(fd)) != 0 && errno != EINTR)
        return sw_error_set_errno(err, errno, "cannot write `%s`", entry.path);
    SW_PUSH(pass->arena, &pass->files, entry);
    return true;
}

bool sw_tree_unpack(sw_tree *tree, int dir_fd, const sw_tree_pass_options *options, sw_arena *arena, sw_file_list *out,
                    sw_error **err)
{
    tree_pass pass = {.options = options ? *options : (sw_tree_pass_options){0}, .arena = arena, .dir_fd = dir_fd};
    const bool walked = sw_tree_walk(tree, &(sw_tree_visitor){.visit = pass_visit, .user = &pass}, err);
    sw_buf_release(&pass.kept);
    sw_buf_release(&pass.piece);
    if (!walked || (!tree->lenient && !sw_file_list_check_collisions(&pass.files, err)))
        return false;
    sw_file_list_sort(&pass.files);
    *out = pass.files;
    return true;
}

bool sw_tree_list(sw_tree *tree, const sw_tree_pass_options *options, sw_arena *arena, sw_file_list *out,
                  sw_error **err)
{
    return sw_tree_unpack(tree, NOT_UNPACKING, options, arena, out, err);
}

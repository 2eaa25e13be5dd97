/* Has git write a blob to a temporary file, and hands that out in pieces. */
#include "swpm/sources/git_stream.h"
#include "swpm/sources/body.h"

typedef struct {
    const sw_git_clone *clone;
    const char *id;
    sw_body copy;
    uint64_t offset;
    sw_buf piece;
} stream;

static bool make_copy(stream *blob, sw_error **err)
{
    const sw_git_clone *clone = blob->clone;
    if (!sw_body_move_to_file(&blob->copy, clone->git_dir, err))
        return false;
    const sw_git_command command = {.source = clone->source,
                                    .git_dir = clone->git_dir,
                                    .arguments = (const char *[]){"cat-file", "blob", blob->id, NULL},
                                    .output_fd = blob->copy.fd};
    return sw_git_run(clone->context, &command, NULL, err);
}

static bool next_piece(sw_tree_file *file, sw_str *chunk, sw_error **err)
{
    stream *blob = file->source;
    if (!blob->copy.in_file && !make_copy(blob, err))
        return sw_error_wrap(err, "cannot read `%s`", file->path);
    const sw_package bytes = {.source.fd = blob->copy.fd, .size = file->size};
    if (!sw_package_read(&bytes, blob->offset, SW_TREE_PIECE_BYTES, &blob->piece, chunk, err))
        return false;
    blob->offset += chunk->length;
    return true;
}

bool sw_git_stream_visit(const sw_git_clone *clone, const char *id, sw_tree_file file, const sw_tree_visitor *visitor,
                         sw_error **err)
{
    stream blob = {.clone = clone, .id = id};
    file.next = next_piece;
    file.source = &blob;
    const bool done = visitor->visit(visitor->user, &file, err);
    sw_body_release(&blob.copy);
    sw_buf_release(&blob.piece);
    return done;
}

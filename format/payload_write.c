/* Packs a tree as a GNU tar with no time, owner or umask in it, and compresses that. */
#include "format/package.h"
#include <archive.h>
#include <archive_entry.h>
#include <zstd.h>

/* A tar up to this size is compressed in one call, which lets zstd size its tables and the reader's window to it. */
enum { PENDING_MAX_BYTES = 1 << 20 };

/* Leaving out short matches makes real skills 3% larger, and a fifth faster to inflate. */
enum { RELEASE_LEVEL = 6, CACHE_LEVEL = 1, MIN_MATCH_BYTES = 6 };

typedef struct archive tar_writer;
typedef struct archive_entry tar_entry;
SW_DEFINE_AUTO(tar_writer, archive_write_free)
SW_DEFINE_AUTO(tar_entry, archive_entry_free)
SW_DEFINE_AUTO(ZSTD_CCtx, ZSTD_freeCCtx)

typedef struct {
    tar_writer *tar;
    ZSTD_CCtx *zstd;
    sw_buf *pending, *compressed;
    uint64_t size; /* Of the payload so far. */
    sw_payload_sink *sink;
    void *user;
    bool abandoned; /* Closing the tar would pad out the unfinished file, however large. */
    sw_arena *arena;
    sw_file_list *files;
} packing;

static bool compress_pending(packing *pack, ZSTD_EndDirective directive, sw_error **err)
{
    ZSTD_inBuffer input = {pack->pending->data, pack->pending->length, 0};
    for (bool more = true; more;) {
        ZSTD_outBuffer output = {sw_buf_reserve(pack->compressed, ZSTD_CStreamOutSize()), ZSTD_CStreamOutSize(), 0};
        const size_t left = ZSTD_compressStream2(pack->zstd, &output, &input, directive);
        if (ZSTD_isError(left))
            return sw_error_set(err, "cannot compress: %s", ZSTD_getErrorName(left));
        pack->size += output.pos;
        if (!pack->sink(pack->user, (sw_str){output.dst, output.pos}, err))
            return false;
        more = directive == ZSTD_e_end ? left != 0 : input.pos < input.size;
    }
    sw_buf_set_length(pack->pending, 0);
    return pack->size <= SW_PACKAGE_MAX_BYTES - SW_ENVELOPE_MAX_BYTES ||
           sw_error_refuse(err, "too_large", "the package would be larger than 2 GiB");
}

static la_ssize_t collect_tar(tar_writer *tar, void *user, const void *bytes, size_t length)
{
    (void)tar;
    packing *pack = user;
    if (pack->abandoned)
        return ARCHIVE_FATAL;
    sw_buf_add_bytes(pack->pending, bytes, length);
    return (la_ssize_t)length;
}

static bool write_header(packing *pack, const sw_tree_file *file, sw_error **err)
{
    SW_AUTO(tar_entry) entry = archive_entry_new();
    archive_entry_copy_pathname(entry, file->path);
    archive_entry_set_mode(entry, AE_IFREG | (file->executable ? 0755 : 0644));
    archive_entry_set_size(entry, (la_int64_t)file->size);
    return archive_write_header(pack->tar, entry) == ARCHIVE_OK ||
           sw_error_set(err, "cannot pack `%s`: %s", file->path, archive_error_string(pack->tar));
}

static bool write_bytes(packing *pack, const sw_tree_file *file, sw_str bytes, sw_error **err)
{
    for (size_t done = 0; done < bytes.length; done += PENDING_MAX_BYTES) {
        const sw_str piece = sw_str_slice(bytes, done, done + PENDING_MAX_BYTES);
        if (archive_write_data(pack->tar, piece.data, piece.length) != (la_ssize_t)piece.length)
            return sw_error_set(err, "`%s` changed while it was being packed", file->path);
        if (pack->pending->length > PENDING_MAX_BYTES && !compress_pending(pack, ZSTD_e_continue, err))
            return false;
    }
    return true;
}

static bool pack_file(void *user, sw_tree_file *file, sw_error **err)
{
    packing *pack = user;
    if (file->irregular)
        return sw_tree_refuse_irregular(file->path, "not a plain file", err);
    if (!write_header(pack, file, err))
        return false;
    sw_hasher hasher;
    sw_hasher_start(&hasher);
    for (;;) {
        sw_str chunk;
        if (!sw_tree_file_next(file, &chunk, err))
            return false;
        if (chunk.length == 0)
            break;
        sw_hasher_add(&hasher, chunk.data, chunk.length);
        if (!write_bytes(pack, file, chunk, err))
            return false;
    }
    SW_PUSH(pack->arena, pack->files,
            (sw_file_entry){.path = sw_arena_text(pack->arena, file->path),
                            .size = file->size,
                            .executable = file->executable,
                            .digest = sw_hasher_finish(&hasher)});
    return true;
}

static bool pack_tree(sw_tree *tree, int level, sw_payload_sink *sink, void *user, sw_arena *arena, sw_file_list *files,
                      sw_error **err)
{
    SW_AUTO_BUF sw_buf compressed = {0};
    SW_AUTO_BUF sw_buf pending = {0};
    SW_AUTO(ZSTD_CCtx) zstd = ZSTD_createCCtx();
    SW_AUTO(tar_writer) tar = archive_write_new();
    if (!zstd || !tar)
        abort();
    ZSTD_CCtx_setParameter(zstd, ZSTD_c_compressionLevel, level);
    ZSTD_CCtx_setParameter(zstd, ZSTD_c_minMatch, MIN_MATCH_BYTES);
    archive_write_set_format_gnutar(tar);
    archive_write_set_bytes_per_block(tar, 0);

    *files = (sw_file_list){0};
    packing pack = {.tar = tar,
                    .zstd = zstd,
                    .pending = &pending,
                    .compressed = &compressed,
                    .sink = sink,
                    .user = user,
                    .arena = arena,
                    .files = files};
    if (archive_write_open(tar, &pack, NULL, collect_tar, NULL) != ARCHIVE_OK)
        return sw_error_set(err, "cannot start a tar: %s", archive_error_string(tar));
    if (!sw_tree_walk(tree, &(sw_tree_visitor){.visit = pack_file, .user = &pack}, err)) {
        pack.abandoned = true;
        archive_write_close(tar);
        return false;
    }
    if (archive_write_close(tar) != ARCHIVE_OK)
        return sw_error_set(err, "cannot finish the tar: %s", archive_error_string(tar));
    sw_file_list_sort(files);
    return sw_file_list_check_collisions(files, err) && compress_pending(&pack, ZSTD_e_end, err);
}

bool sw_payload_stream(sw_tree *tree, sw_payload_sink *sink, void *user, sw_arena *arena, sw_file_list *files,
                       sw_error **err)
{
    return pack_tree(tree, RELEASE_LEVEL, sink, user, arena, files, err);
}

bool sw_payload_stream_in_haste(sw_tree *tree, sw_payload_sink *sink, void *user, sw_arena *arena, sw_file_list *files,
                                sw_error **err)
{
    return pack_tree(tree, CACHE_LEVEL, sink, user, arena, files, err);
}

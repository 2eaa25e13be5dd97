/* A package's payload as a tree: libzstd inflates into one bounded buffer, and libarchive reads the tar in place. */
#include "format/package.h"
#include <archive.h>
#include <archive_entry.h>
#include <zstd.h>

enum {
    INPUT_BYTES = 256 * 1024,
    OUTPUT_BYTES = 256 * 1024,
    MAX_WINDOW_LOG = 23,
    /* What tar may add to the bytes of each file (headers, a long name, padding, its folders), and at the end. */
    TAR_BYTES_PER_FILE = 8192,
    TAR_TRAILER_BYTES = 32768,
};

struct sw_package_reader {
    ZSTD_DCtx *zstd;
    sw_buf input, output;
};

typedef struct {
    sw_tree base;
    sw_package package;
    size_t max_files;
    uint64_t max_bytes;
    sw_package_reader *reader, *own_reader;
} package_tree;

typedef struct archive tar_reader;
SW_DEFINE_AUTO(tar_reader, archive_read_free)

typedef struct {
    const package_tree *tree;
    tar_reader *tar;
    ZSTD_inBuffer input;
    uint64_t offset; /* Of the next input in the package. */
    bool in_frame;
    sw_str whole_tar; /* If it fits the buffer, which is then filled only once. */
    uint64_t inflated, bytes;
    size_t files;
    uint64_t unread;   /* Of the current file. */
    sw_error *failure; /* From inside libarchive's callback. */
} payload_walk;

sw_package_reader *sw_package_reader_new(void)
{
    sw_package_reader *reader = SW_NEW(sw_package_reader);
    reader->zstd = ZSTD_createDCtx();
    if (!reader->zstd)
        abort();
    ZSTD_DCtx_setParameter(reader->zstd, ZSTD_d_windowLogMax, MAX_WINDOW_LOG);
    return reader;
}

void sw_package_reader_free(sw_package_reader *reader)
{
    if (!reader)
        return;
    ZSTD_freeDCtx(reader->zstd);
    sw_buf_release(&reader->input);
    sw_buf_release(&reader->output);
    free(reader);
}

static bool refuse_excess(const char *what, sw_error **err)
{
    return sw_error_refuse(err, "bad_package", "the package holds more %s than it declares", what);
}

/* Fills `output`, short only at the end of the payload. */
static bool inflate_some(payload_walk *walk, ZSTD_outBuffer *output, sw_error **err)
{
    const package_tree *tree = walk->tree;
    while (output->pos < output->size) {
        if (walk->input.pos == walk->input.size && walk->offset < tree->package.size) {
            sw_str chunk;
            if (!sw_package_read(&tree->package, walk->offset, INPUT_BYTES, &tree->reader->input, &chunk, err))
                return false;
            walk->input = (ZSTD_inBuffer){chunk.data, chunk.length, 0};
            walk->offset += chunk.length;
        }
        const bool drained = walk->input.pos == walk->input.size;
        if (drained && !walk->in_frame)
            break;
        const size_t before = output->pos;
        const size_t result = ZSTD_decompressStream(tree->reader->zstd, output, &walk->input);
        if (ZSTD_isError(result))
            return sw_error_refuse(err, "bad_package", "the package's payload is damaged: %s",
                                   ZSTD_getErrorName(result));
        walk->in_frame = result != 0;
        if (drained && walk->in_frame && output->pos == before)
            return sw_error_refuse(err, "bad_package", "the package's payload is cut off");
    }
    walk->inflated += output->pos;
    const uint64_t allowed = tree->max_bytes + (uint64_t)tree->max_files * TAR_BYTES_PER_FILE + TAR_TRAILER_BYTES;
    return walk->inflated <= allowed || refuse_excess("bytes", err);
}

static la_ssize_t supply_tar(tar_reader *tar, void *user, const void **bytes)
{
    (void)tar;
    payload_walk *walk = user;
    ZSTD_outBuffer output = {sw_buf_reserve(&walk->tree->reader->output, OUTPUT_BYTES), OUTPUT_BYTES, 0};
    *bytes = output.dst;
    const bool is_first = walk->inflated == 0;
    if (!inflate_some(walk, &output, &walk->failure))
        return ARCHIVE_FATAL;
    if (is_first && output.pos < output.size)
        walk->whole_tar = (sw_str){output.dst, output.pos};
    return (la_ssize_t)output.pos;
}

static bool refuse_tar(payload_walk *walk, sw_error **err)
{
    if (walk->failure) {
        sw_error_move(err, &walk->failure);
        return false;
    }
    const char *why = archive_error_string(walk->tar);
    return sw_error_refuse(err, "bad_package", "the package's tar is damaged: %s", why ? why : "a file is cut off");
}

static bool next_chunk(sw_tree_file *file, sw_str *chunk, sw_error **err)
{
    payload_walk *walk = file->source;
    *chunk = (sw_str){0};
    if (walk->unread == 0)
        return true;
    const void *bytes;
    la_int64_t offset;
    if (archive_read_data_block(walk->tar, &bytes, &chunk->length, &offset) != ARCHIVE_OK || chunk->length == 0 ||
        chunk->length > walk->unread)
        return refuse_tar(walk, err);
    chunk->data = bytes;
    file->chunk_lasts = (uintptr_t)bytes - (uintptr_t)walk->whole_tar.data < walk->whole_tar.length;
    walk->unread -= chunk->length;
    return true;
}

/* NULL for a plain file or a folder. */
static const char *irregular_kind(struct archive_entry *entry)
{
    const mode_t type = archive_entry_filetype(entry);
    if (archive_entry_hardlink(entry))
        return "a hard link";
    if (type == AE_IFLNK)
        return "a symbolic link";
    if (type != AE_IFREG && type != AE_IFDIR)
        return "a device, pipe or socket";
    return archive_entry_sparse_count(entry) ? "a sparse file" : NULL;
}

/* Every entry is checked, wanted or not, so that a package is judged the same whatever is asked of it. */
static bool visit_entry(payload_walk *walk, struct archive_entry *entry, const sw_tree_visitor *visitor, sw_error **err)
{
    const char *path = archive_entry_pathname(entry);
    if (!path || archive_entry_size(entry) < 0)
        return sw_error_refuse(err, "bad_package", "the package's tar has an entry with no name or size");
    if (irregular_kind(entry))
        return sw_tree_refuse_irregular(path, irregular_kind(entry), err);
    if (archive_entry_filetype(entry) == AE_IFDIR) {
        sw_str folder = sw_str_from(path);
        sw_str_take_suffix(&folder, "/");
        SW_AUTO_FREE char *name = sw_str_dup(folder);
        return sw_file_path_check(name, err);
    }
    if (!sw_file_path_check(path, err))
        return false;
    walk->unread = (uint64_t)archive_entry_size(entry);
    if (++walk->files > walk->tree->max_files)
        return refuse_excess("files", err);
    if (walk->unread > walk->tree->max_bytes - walk->bytes)
        return refuse_excess("bytes", err);
    walk->bytes += walk->unread;
    sw_tree_file file = {.path = path,
                         .size = walk->unread,
                         .executable = (archive_entry_perm(entry) & S_IXUSR) != 0,
                         .next = next_chunk,
                         .source = walk};
    return !visitor->wants(visitor->user, path, false) || visitor->visit(visitor->user, &file, err);
}

static bool walk_tar(payload_walk *walk, const sw_tree_visitor *visitor, sw_error **err)
{
    archive_read_support_format_tar(walk->tar);
    if (archive_read_open(walk->tar, walk, NULL, supply_tar, NULL) != ARCHIVE_OK)
        return refuse_tar(walk, err);
    for (;;) {
        struct archive_entry *entry;
        const int result = archive_read_next_header(walk->tar, &entry);
        if (walk->failure || (result != ARCHIVE_OK && result != ARCHIVE_EOF))
            return refuse_tar(walk, err);
        if (result == ARCHIVE_EOF)
            return true;
        if (!visit_entry(walk, entry, visitor, err))
            return false;
    }
}

static bool package_walk(sw_tree *tree, const sw_tree_visitor *visitor, sw_error **err)
{
    SW_AUTO(tar_reader) tar = archive_read_new();
    if (!tar)
        abort();
    payload_walk walk = {.tree = (package_tree *)tree, .tar = tar};
    walk.offset = walk.tree->package.payload_offset;
    ZSTD_DCtx_reset(walk.tree->reader->zstd, ZSTD_reset_session_only);
    const bool done = walk_tar(&walk, visitor, err);
    sw_error_free(walk.failure);
    return done;
}

static void package_free(sw_tree *tree)
{
    sw_package_reader_free(((package_tree *)tree)->own_reader);
    free(tree);
}

sw_tree *sw_package_tree(const sw_package *package, size_t max_files, uint64_t max_bytes, sw_package_reader *reader)
{
    package_tree *tree = SW_NEW(package_tree);
    *tree = (package_tree){.base = {.walk = package_walk, .free = package_free},
                           .package = *package,
                           .max_files = SW_MIN(max_files, SW_TREE_MAX_FILES),
                           .max_bytes = SW_MIN(max_bytes, SW_TREE_MAX_BYTES),
                           .own_reader = reader ? NULL : sw_package_reader_new()};
    tree->reader = reader ? reader : tree->own_reader;
    return &tree->base;
}

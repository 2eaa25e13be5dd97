/* Writes, checks and reads the file of a snapshot. */
#include "swpm/sources/snapshot_file.h"
#include "format/support/text.h"
#include "keys/log/fields.h"
#include "swpm/sources/blobs.h"
#include <errno.h>

enum { SNAPSHOT_VERSION = 1 };

static const char *label(sw_arena *arena, const sw_digest *content, const sw_digest *payload)
{
    return sw_arena_format(arena, "{\"snapshot\":%d,\"content\":\"%s\",\"payload\":\"sha256:%s\"}", SNAPSHOT_VERSION,
                           sw_content_digest_text(content).text, sw_digest_hex(payload).text);
}

typedef struct {
    sw_cache *cache;
    sw_body *body;
    sw_hasher payload;
} writing;

static bool append_payload(void *user, sw_str bytes, sw_error **err)
{
    writing *write = user;
    const uint64_t size = write->body->size + bytes.length;
    if (size > SW_BLOB_MAX_BYTES)
        return sw_error_refuse(err, "too_large", "compressed, its files pass %s", sw_size_text(SW_BLOB_MAX_BYTES).text);
    sw_hasher_add(&write->payload, bytes.data, bytes.length);
    return sw_body_append(write->body, bytes, size > SW_BODY_MEMORY_MAX ? sw_cache_spool_dir(write->cache) : NULL, err);
}

static bool overwrite_start(sw_body *body, sw_str start, sw_error **err)
{
    if (body->in_file)
        return sw_body_rewind(body, err) && sw_fd_write_all(body->fd, start, err) && sw_body_rewind(body, err);
    memcpy(body->bytes.data, start.data, start.length);
    return true;
}

bool sw_snapshot_file_write(sw_tree *tree, sw_cache *cache, sw_arena *arena, sw_body *out, sw_file_list *files,
                            sw_error **err)
{
    /* All labels have one length, so the payload is written where it stays and the true label over this one. */
    SW_AUTO_BUF sw_buf start = {0};
    sw_package_write_envelope(sw_str_from(label(arena, &(sw_digest){0}, &(sw_digest){0})), &start);
    writing write = {.cache = cache, .body = out};
    sw_hasher_start(&write.payload);
    if (!sw_body_append(out, sw_buf_view(&start), NULL, err) ||
        !sw_payload_stream_in_haste(tree, append_payload, &write, arena, files, err))
        return false;
    const sw_digest content = sw_content_digest(files), payload = sw_hasher_finish(&write.payload);
    sw_buf_set_length(&start, 0);
    sw_package_write_envelope(sw_str_from(label(arena, &content, &payload)), &start);
    return overwrite_start(out, sw_buf_view(&start), err);
}

bool sw_snapshot_file_check(const sw_body *body, const sw_digest *content, sw_arena *arena, sw_package *out,
                            sw_error **err)
{
    sw_digest payload;
    if (!sw_package_open(sw_body_package(body), arena, out, err) ||
        !sw_package_hash(out, out->payload_offset, &payload, err))
        return false;
    if (sw_str_is(out->envelope, label(arena, content, &payload)))
        return true;
    SW_AUTO(json_t) other = NULL;
    const json_int_t version =
        sw_json_parse(out->envelope, &other, NULL) ? json_integer_value(json_object_get(other, "snapshot")) : 0;
    if (version > SNAPSHOT_VERSION)
        return sw_field_refuse_version("snapshot", (uint64_t)version, err);
    return sw_error_refuse(err, "bad_package", "it is damaged, or is not the snapshot of this digest");
}

typedef struct {
    sw_tree base;
    const char *path;
    sw_package_reader *reader;
} file_tree;

static bool file_tree_walk(sw_tree *base, const sw_tree_visitor *visitor, sw_error **err)
{
    const file_tree *file = (file_tree *)base;
    SW_AUTO_FD int fd = open(file->path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return sw_error_set_errno(err, errno, "cannot open `%s`", file->path);
    SW_AUTO(sw_arena) arena = sw_arena_new();
    sw_package package;
    if (!sw_package_open((sw_package_source){.fd = fd}, arena, &package, err))
        return false;
    SW_AUTO(sw_tree) tree = sw_package_tree(&package, SW_TREE_MAX_FILES, SW_TREE_MAX_BYTES, file->reader);
    return tree->walk(tree, visitor, err);
}

static void file_tree_free(sw_tree *tree)
{
    free(tree);
}

sw_tree *sw_snapshot_file_tree(const char *path, sw_package_reader *reader)
{
    file_tree *tree = SW_NEW(file_tree);
    *tree = (file_tree){{.walk = file_tree_walk, .free = file_tree_free}, path, reader};
    return &tree->base;
}

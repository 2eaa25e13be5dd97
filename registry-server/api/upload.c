/* Receiving packages. */
#include "registry-server/api/upload.h"
#include "format/support/codec.h"
#include "format/support/file.h"
#include "format/support/platform.h"
#include "format/support/text.h"
#include "keys/registry/submission.h"
#include "registry-server/store/release_check.h"
#include <errno.h>
#include <stdio.h>
#include <unistd.h>

enum { CHUNK_BYTES = 64 * 1024, FILE_NAME_DIGITS = 32 };

typedef struct {
    http_exchange *exchange;
    store *registry;
    sw_package_reader *reader;
    size_t memory_left;
} reception;

typedef struct {
    int dir_fd;
    const char *path;
} temporary_file;

static void remove_temporary(void *object)
{
    const temporary_file *file = object;
    unlinkat(file->dir_fd, file->path, 0);
}

bool api_read_exactly(http_exchange *exchange, void *bytes, size_t size, sw_error **err)
{
    size_t count = 0;
    if (!http_body_read(exchange, bytes, size, &count, err))
        return false;
    return count == size || sw_error_raise(err, SW_FAILED, "cut_off", "the submission ends early");
}

static bool receive_in_memory(reception *receiving, const sw_entry *entry, api_upload *out, sw_error **err)
{
    sw_arena *arena = receiving->registry->arena;
    char *bytes = sw_arena_own(arena, sw_realloc(NULL, entry->package_size), free);
    receiving->memory_left -= entry->package_size;
    out->bytes = (sw_str){bytes, entry->package_size};
    return api_read_exactly(receiving->exchange, bytes, entry->package_size, err) &&
           store_check_release(entry, (sw_package_source){.bytes = out->bytes}, receiving->reader, arena, &out->about,
                               err);
}

static bool receive_in_file(const reception *receiving, const sw_entry *entry, api_upload *out, sw_error **err)
{
    store *registry = receiving->registry;
    char name[FILE_NAME_DIGITS + 1];
    sw_random_hex(name, FILE_NAME_DIGITS);
    out->path = sw_arena_format(registry->arena, STORE_UPLOADS_FOLDER "/%s", name);
    if (!sw_dir_make(registry->public_fd, STORE_UPLOADS_FOLDER, 0700, err))
        return false;
    SW_AUTO_FD int fd = openat(registry->public_fd, out->path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (fd < 0)
        return sw_error_set_errno(err, errno, "cannot create `%s`", out->path);
    temporary_file *file = SW_ARENA_NEW(registry->arena, temporary_file);
    *file = (temporary_file){registry->public_fd, out->path};
    sw_arena_own(registry->arena, file, remove_temporary);

    char chunk[CHUNK_BYTES];
    for (uint64_t left = entry->package_size; left > 0;) {
        const size_t size = SW_MIN(left, sizeof chunk);
        if (!api_read_exactly(receiving->exchange, chunk, size, err) ||
            !sw_fd_write_all(fd, (sw_str){chunk, size}, err))
            return false;
        left -= size;
    }
    return store_check_release(entry, (sw_package_source){.fd = fd}, receiving->reader, registry->arena, &out->about,
                               err);
}

static bool check_total(const http_exchange *exchange, const sw_entries *entries, sw_error **err)
{
    uint64_t total = 0;
    SW_EACH (entry, entries)
        total += (*entry)->package_size;
    if (total > SW_SUBMISSION_MAX_BYTES)
        return sw_error_raise(err, SW_FAILED, "too_large", "a submission's packages take at most %s",
                              sw_size_text(SW_SUBMISSION_MAX_BYTES).text);
    if (exchange->unread >= 0 && (uint64_t)exchange->unread < total)
        return sw_error_raise(err, SW_FAILED, "cut_off", "the submission is shorter than its packages");
    return http_body_limit(exchange, total, err);
}

bool api_uploads_receive(http_exchange *exchange, store *registry, const sw_entries *entries, api_upload **out,
                         sw_error **err)
{
    if (!check_total(exchange, entries, err))
        return false;
    SW_AUTO(sw_package_reader) reader = sw_package_reader_new();
    reception receiving = {exchange, registry, reader, UPLOAD_MEMORY_BYTES};
    *out = SW_ARENA_ARRAY(registry->arena, api_upload, entries->count);
    for (size_t i = 0; i < entries->count; i++) {
        const sw_entry *entry = entries->items[i];
        if (entry->kind != SW_LOG_PUBLISH)
            continue;
        if (!(entry->package_size <= receiving.memory_left ? receive_in_memory(&receiving, entry, *out + i, err)
                                                           : receive_in_file(&receiving, entry, *out + i, err)))
            return false;
    }
    return true;
}

bool api_uploads_place(store *registry, const sw_entries *entries, const api_upload *uploads, sw_error **err)
{
    size_t placed = 0;
    for (size_t i = 0; i < entries->count; i++) {
        if (!uploads[i].path)
            continue;
        const sw_registry_path path = sw_package_path(&entries->items[i]->package_digest);
        if (placed++ == 0 && !sw_dir_make(registry->public_fd, SW_PACKAGES_FOLDER, 0777, err))
            return false;
        if (renameat(registry->public_fd, uploads[i].path, registry->public_fd, path.text) != 0)
            return sw_error_set_errno(err, errno, "cannot create `%s`", path.text);
    }
    return placed == 0 || sw_platform_sync_file_system(registry->public_fd) == 0 ||
           sw_error_set_errno(err, errno, "cannot sync the new packages");
}

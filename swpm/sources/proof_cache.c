/* The log proofs of cached packages: records of "NAME VERSION LENGTH", a newline and that many bytes. */
#include "swpm/sources/proof_cache.h"
#include "format/support/file.h"
#include <unistd.h>

#define FOLDER "proofs-v1"
#define RESET_ABOVE_BYTES (16 * SW_MIB) /* Then it starts again with the proofs of one install. */
#define MAX_BYTES (4 * RESET_ABOVE_BYTES)

static bool index_records(sw_proof_cache *cache, sw_str rest)
{
    while (rest.length > 0) {
        sw_str line;
        sw_str key;
        sw_str digits;
        uint64_t length = 0;
        if (!sw_str_cut(rest, '\n', &line, &rest) || !sw_str_cut_last(line, ' ', &key, &digits) ||
            !sw_str_to_u64(digits, &length) || length > rest.length)
            return false;
        sw_str *proof = SW_ARENA_NEW(cache->arena, sw_str);
        *proof = sw_str_slice(rest, 0, length);
        sw_map_set(cache->arena, &cache->proofs, key, proof);
        rest = sw_str_slice(rest, length, SIZE_MAX);
    }
    return true;
}

char *sw_proof_cache_path(const sw_context *context, const sw_digest *identity)
{
    return sw_format("%s/" FOLDER "/%s", context->cache_dir, sw_digest_hex(identity).text);
}

void sw_proof_cache_load(sw_context *context, const sw_digest *identity, sw_arena *arena, sw_proof_cache *out)
{
    *out = (sw_proof_cache){.context = context, .arena = arena, .identity = identity};
    out->path = sw_arena_own(arena, sw_proof_cache_path(context, identity), free);
    SW_AUTO_BUF sw_buf text = {0};
    const bool read = sw_file_read_optional(AT_FDCWD, out->path, MAX_BYTES, &text, NULL, NULL);
    out->stored_bytes = text.length;
    if (!read || !index_records(out, (sw_str){sw_arena_own(arena, sw_buf_take(&text), free), out->stored_bytes}))
        out->stored_bytes = SIZE_MAX; /* Nothing can be appended after a torn record. */
}

const sw_entry *sw_proof_cache_find(sw_proof_cache *cache, const char *name, const char *version, sw_str *proof)
{
    SW_AUTO_FREE char *key = sw_format("%s %s", name, version);
    const sw_str *text = sw_map_find(&cache->proofs, key);
    sw_proof checked;
    if (!text || !sw_proof_check(*text, cache->identity, &cache->memo, cache->arena, &checked, NULL))
        return NULL;
    const sw_entry *entry = checked.entry;
    if (entry->kind != SW_LOG_PUBLISH || !sw_equal(entry->subject, name) || !sw_equal(entry->version, version))
        return NULL;
    *proof = *text;
    return entry;
}

static bool holds(sw_proof_cache *cache, const sw_proven_entry *proven)
{
    sw_str proof;
    const sw_entry *held = sw_proof_cache_find(cache, proven->entry->subject, proven->entry->version, &proof);
    return held && sw_str_equal(held->text, proven->entry->text);
}

bool sw_proof_cache_prepare(sw_context *context)
{
    SW_AUTO_FREE char *folder = sw_format("%s/" FOLDER, context->cache_dir);
    return sw_dir_make(AT_FDCWD, folder, 0700, NULL);
}

void sw_proof_cache_keep(sw_proof_cache *cache, const sw_proven_entry *proven, size_t count)
{
    const bool reset = cache->stored_bytes > RESET_ABOVE_BYTES;
    SW_AUTO_BUF sw_buf records = {0};
    for (const sw_proven_entry *next = proven; cache->path && next < proven + count; next++) {
        if (!reset && holds(cache, next))
            continue;
        sw_buf_printf(&records, "%s %s %zu\n", next->entry->subject, next->entry->version, next->proof.length);
        sw_buf_add(&records, next->proof);
    }
    if (records.length == 0 || !sw_proof_cache_prepare(cache->context))
        return;
    SW_AUTO_FD int fd = open(cache->path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC | (reset ? O_TRUNC : 0), 0666);
    if (fd >= 0 && !sw_fd_write_all(fd, sw_buf_view(&records), NULL))
        unlink(cache->path);
}

/* Batches of fetches, and the files that they brought. */
#include "keys/registry/fetcher.h"
#include "keys/log/fields.h"
#include <inttypes.h>

typedef enum { FILE_UNKNOWN, FILE_QUEUED, FILE_MISSING, FILE_HERE, FILE_CHECKED } file_state;

typedef struct {
    file_state state;
    sw_str bytes;
} kept_file;

sw_fetcher sw_fetcher_fork(const sw_fetcher *fetcher, sw_arena *arena)
{
    return (sw_fetcher){.fetch = fetcher->fetch, .user = fetcher->user, .arena = arena};
}

static kept_file *slot_for(sw_fetcher *fetcher, const char *path)
{
    kept_file *file = sw_map_find(&fetcher->files, path);
    if (!file) {
        file = SW_ARENA_NEW(fetcher->arena, kept_file);
        sw_map_put(fetcher->arena, &fetcher->files, sw_arena_text(fetcher->arena, path), file);
    }
    return file;
}

void sw_fetcher_want(sw_fetcher *fetcher, const char *path, size_t max_bytes)
{
    kept_file *file = slot_for(fetcher, path);
    if (file->state != FILE_UNKNOWN)
        return;
    file->state = FILE_QUEUED;
    sw_registry_file request = {.max_bytes = max_bytes};
    memcpy(request.path.text, path, strnlen(path, sizeof request.path.text - 1));
    SW_PUSH(fetcher->arena, &fetcher->wanted, request);
}

void sw_fetcher_want_ref(sw_fetcher *fetcher, const char *folder, const sw_file_ref *ref)
{
    if (ref->length > 0)
        sw_fetcher_want(fetcher, sw_digest_path(folder, &ref->digest).text, ref->length);
}

bool sw_fetcher_run(sw_fetcher *fetcher, sw_error **err)
{
    if (fetcher->wanted.count == 0)
        return true;
    const bool fetched = fetcher->fetch(fetcher->user, fetcher->wanted.items, fetcher->wanted.count, err);
    SW_EACH (request, &fetcher->wanted) {
        kept_file *file = slot_for(fetcher, request->path.text);
        const file_state outcome = request->found ? FILE_HERE : FILE_MISSING;
        file->state = fetched ? outcome : FILE_UNKNOWN;
        file->bytes.length = request->body.length;
        file->bytes.data = sw_arena_own(fetcher->arena, sw_buf_take(&request->body), free);
    }
    fetcher->wanted.count = 0;
    /* A file past its signed length, or its cap, is an attack on the reader and no mere failure. */
    if (!fetched && err && sw_error_is(*err, "too_large"))
        return sw_error_reclassify(err, SW_REFUSED, "too_large");
    return fetched;
}

bool sw_fetcher_find(const sw_fetcher *fetcher, const char *path, sw_str *out)
{
    const kept_file *file = sw_map_find(&fetcher->files, path);
    if (!file || file->state < FILE_HERE)
        return false;
    *out = file->bytes;
    return true;
}

bool sw_fetcher_has_tried(const sw_fetcher *fetcher, const char *folder, const sw_file_ref *ref)
{
    const kept_file *file = sw_map_find(&fetcher->files, sw_digest_path(folder, &ref->digest).text);
    return ref->length == 0 || (file && file->state > FILE_QUEUED);
}

bool sw_fetcher_get(sw_fetcher *fetcher, const char *path, size_t max_bytes, sw_str *out, sw_error **err)
{
    if (sw_fetcher_find(fetcher, path, out))
        return true;
    sw_fetcher_want(fetcher, path, max_bytes);
    if (!sw_fetcher_run(fetcher, err))
        return false;
    if (sw_fetcher_find(fetcher, path, out))
        return true;
    sw_error_raise(err, SW_FAILED, "superseded", "the registry's head needs `%s`, which is not there", path);
    return sw_error_hint(err, "try again; if that fails too, the registry's operator can run `swpm-registry check`");
}

static bool ref_describes(const sw_file_ref *ref, sw_str bytes)
{
    const sw_file_ref actual = sw_file_ref_of(bytes);
    return sw_file_ref_equal(ref, &actual);
}

bool sw_fetcher_get_ref(sw_fetcher *fetcher, const char *folder, const sw_file_ref *ref, sw_str *out, sw_error **err)
{
    *out = SW_STR("");
    if (ref->length == 0)
        return true;
    const sw_registry_path path = sw_digest_path(folder, &ref->digest);
    if (!sw_fetcher_get(fetcher, path.text, ref->length, out, err))
        return false;
    kept_file *file = slot_for(fetcher, path.text);
    if (file->state != FILE_CHECKED && !ref_describes(ref, *out)) {
        sw_error_refuse(err, "digest_mismatch", "`%s` is not the file that the registry signed", path.text);
        return sw_error_hint(err, "this copy of the registry is damaged or was altered; tell whoever runs it");
    }
    file->state = FILE_CHECKED;
    return true;
}

void sw_fetcher_supply(sw_fetcher *fetcher, const char *path, sw_str bytes)
{
    *slot_for(fetcher, path) = (kept_file){.state = FILE_HERE, .bytes = bytes};
}

void sw_fetcher_offer(sw_fetcher *fetcher, const char *folder, const sw_file_ref *ref, sw_str bytes)
{
    if (ref->length > 0 && ref_describes(ref, bytes))
        *slot_for(fetcher, sw_digest_path(folder, &ref->digest).text) = (kept_file){FILE_CHECKED, bytes};
}

sw_file_ref sw_file_ref_of(sw_str bytes)
{
    return (sw_file_ref){.length = bytes.length, .digest = sw_sha256(bytes)};
}

bool sw_file_ref_equal(const sw_file_ref *a, const sw_file_ref *b)
{
    return a->length == b->length && sw_digest_equal(&a->digest, &b->digest);
}

void sw_file_ref_write(const sw_file_ref *ref, sw_buf *out)
{
    sw_buf_printf(out, "%" PRIu64 " %s\n", ref->length, sw_digest_hex(&ref->digest).text);
}

bool sw_file_ref_parse(sw_str fields, size_t max_bytes, sw_file_ref *out)
{
    return sw_field_number(&fields, &out->length) && out->length <= max_bytes &&
           sw_field_digest(&fields, &out->digest) && fields.length == 0;
}

/* Reads any bytes as a mirror's tar file, and as a cache of proofs. */
#include "swpm/sources/mirror_note.h"
#include "swpm/sources/proof_cache.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void read_as_mirror(sw_context *context, const char *path, size_t size, sw_arena *arena)
{
    sw_store *store = NULL;
    sw_mirror_note note;
    SW_AUTO_BODY sw_body head = {0};
    bool found = false;
    if (!sw_store_open(context, path, &(sw_store_options){0}, arena, &store, NULL))
        return;
    /* A member that was indexed is whole, so it can be read. */
    if (!sw_store_get(store, &(sw_store_request){SW_HEAD_PATH, size}, NULL, &head, &found, NULL) ||
        head.size != store->size_of(store, SW_HEAD_PATH) ||
        (sw_mirror_note_read(store, arena, &note, NULL) && !note.blobs))
        abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    SW_AUTO(sw_arena) arena = sw_arena_new();
    SW_AUTO(sw_context) context = NULL;
    const char *home = NULL;
    const sw_digest identity = {0};
    if (!sw_dir_make_temporary(arena, NULL, &home, NULL) ||
        !sw_context_new(&(sw_context_options){.home = home}, &context, NULL))
        abort();
    sw_proof_cache proofs;
    sw_str proof;
    sw_proof_cache_load(context, &identity, arena, &proofs);
    if (!sw_file_write(AT_FDCWD, proofs.path, (sw_str){(const char *)data, size}, 0, NULL))
        abort();
    sw_proof_cache_load(context, &identity, arena, &proofs);
    if (sw_proof_cache_find(&proofs, "a", "1.0.0", &proof))
        abort(); /* No registry has this identity. */
    read_as_mirror(context, proofs.path, size, arena);
    return 0;
}

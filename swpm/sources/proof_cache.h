/* The log proofs of cached packages, in one file for each registry, so that a restore from a lock needs no network. */
#pragma once
#include "format/support/map.h"
#include "keys/registry/proof.h"
#include "swpm/state/context.h"

typedef struct {
    sw_context *context;
    sw_arena *arena;
    const char *path; /* NULL in a zeroed one, which finds and keeps nothing. */
    const sw_digest *identity;
    sw_map proofs; /* From "NAME VERSION" to a sw_str. */
    size_t stored_bytes;
    sw_proof_memo memo;
} sw_proof_cache;

char *sw_proof_cache_path(const sw_context *context, const sw_digest *identity); /* The caller frees it. */
void sw_proof_cache_load(sw_context *context, const sw_digest *identity, sw_arena *arena, sw_proof_cache *out);
/* The entry that a cached proof holds, once it has been checked, or NULL. */
const sw_entry *sw_proof_cache_find(sw_proof_cache *cache, const char *name, const char *version, sw_str *proof);

typedef struct {
    const sw_entry *entry;
    sw_str proof;
} sw_proven_entry;
bool sw_proof_cache_prepare(sw_context *context); /* Makes its folder. */
/* Appends those that it lacks, in one write. A failure only means that they are fetched again. */
void sw_proof_cache_keep(sw_proof_cache *cache, const sw_proven_entry *proven, size_t count);

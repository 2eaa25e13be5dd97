/* What this user has seen of each registry: its newest head, and the revocations that came with it. Never fetches. */
#pragma once
#include "keys/registry/reader.h"
#include "swpm/state/context.h"

#define SW_MEMORY_FOLDER "registries"    /* In the data folder. */
#define SW_LOCAL_MEMORY_FILE "seen.head" /* Beside that registry, so that the two are removed together. */

typedef struct {
    bool known; /* Otherwise all is zero, and the list is empty. */
    sw_checkpoint checkpoint;
    int64_t signed_at;  /* When the registry signed that head. */
    int64_t checked_at; /* When it was last found to be the newest. */
    sw_str head, roots;
    sw_revocations *revocations;
} sw_registry_memory;

/* One small read. A NULL `identity` means `local`. */
SW_MUST_CHECK bool sw_registry_memory_load(sw_context *context, const sw_digest *identity, sw_arena *arena,
                                           sw_registry_memory *out, sw_error **err);
SW_MUST_CHECK bool sw_registry_memory_parse(sw_str text, sw_arena *arena, sw_registry_memory *out, sw_error **err);
/* For a package from a file: the worst that any registry which this user has seen says of it. */
SW_MUST_CHECK bool sw_registry_memory_status(sw_context *context, const char *name, const char *version,
                                             const sw_public_key *publisher, sw_arena *arena, sw_release_status *out,
                                             sw_error **err);
/* The error, with the code "revoked", for a release in that state. */
bool sw_refuse_revoked(const char *name, const char *version, const sw_release_status *status, sw_error **err);

/* The files that each hold two heads of this registry which contradict each other. */
SW_MUST_CHECK bool sw_registry_evidence_list(sw_context *context, const sw_digest *identity, sw_arena *arena,
                                             sw_strings *out, sw_error **err);

/* For the client, which holds the lock from loading what is there to storing what follows from it. */
SW_MUST_CHECK bool sw_registry_memory_lock(sw_context *context, int *out_fd, sw_error **err);
SW_MUST_CHECK bool sw_registry_memory_store(sw_context *context, const sw_digest *identity,
                                            const sw_registry_state *state, sw_str revocations, sw_error **err);
void sw_registry_memory_confirm(sw_context *context, const sw_digest *identity); /* Sets `checked_at` to now. */
/* Two signed heads that cannot both be true prove that the registry's key was misused. Names the file that keeps
 * them in the hint of *err, and returns false. */
bool sw_registry_evidence_keep(sw_context *context, const sw_registry_state *offered, sw_str earlier_head,
                               sw_str earlier_roots, sw_error **err);

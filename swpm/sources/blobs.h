/* What mirrors carry besides registries' own files: git skills and wheels, as blobs/DIGEST. */
#pragma once
#include "swpm/sources/body.h"
#include "swpm/state/context.h"

#define SW_BLOBS_FOLDER "blobs"
#define SW_BLOB_MAX_BYTES ((uint64_t)1 << 30)

/* Keeps connections and tar files open from one blob to the next, and asks no place again that has failed.
 * It belongs to the arena, and touches nothing until it is used. One thread at a time may use it. */
typedef struct sw_blob_places sw_blob_places;
sw_blob_places *sw_blob_places_new(sw_arena *arena);

typedef struct {
    sw_digest digest; /* A git skill's content digest, or the SHA-256 of a wheel. */
    /* Checks the bytes, for which nothing else vouches, and keeps them. After a failure the next place is tried. */
    bool (*accept)(void *user, sw_body *body, sw_error **err);
    void *user;
    /* The user's and the site's mirrors and folder registries are always asked. This adds their registries on the
     * network, for when the thing's own source has failed. */
    bool ask_everywhere;
    sw_blob_places *places; /* NULL will do for a lone blob. */
} sw_blob_request;

/* *found is false when no place has it. Fails only when all that had it were refused. */
SW_MUST_CHECK bool sw_blob_fetch(sw_context *context, const sw_blob_request *request, bool *found, sw_error **err);

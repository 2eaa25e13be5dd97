/* Copies a registry, or part of its packages, to a folder, a tar file or a bucket. It needs no key. */
#pragma once
#include "swpm/sources/mirror_choice.h"
#include "swpm/sources/registry_client.h"

/* A git skill or a wheel of this project's. */
typedef struct {
    sw_digest name;
    const char *label; /* For people. */
    const char *file;  /* NULL: the cache holds it under its name. */
} sw_mirror_blob;
typedef SW_VEC(sw_mirror_blob) sw_mirror_blobs;

typedef struct {
    const char *destination; /* From sw_location_parse. */
    bool everything;         /* All that the source holds, a mirror's blobs too. Otherwise only these two lists. */
    sw_mirror_wishes wishes;
    sw_mirror_blobs blobs;
    sw_checkpoint locked; /* A lock's, or zero. The source's log must have grown from it. */
    bool dry_run;
    bool repair; /* Copy even what the destination seems to hold. */
} sw_mirror_options;

typedef struct {
    const char *name, *version;
    sw_public_key publisher;
    sw_digest package_digest;
    uint64_t size;
} sw_mirrored_release;

typedef struct {
    sw_digest identity;
    sw_checkpoint checkpoint;
    int64_t signed_at;
    bool changed;  /* The destination was, or would be, written to. */
    bool complete; /* It holds every release that is not revoked. */
    SW_VEC(sw_mirrored_release) added;
    sw_strings added_blobs; /* Their labels. */
    uint64_t added_bytes;
    sw_entries withdrawn; /* The revocations and yanks that are new there. */
} sw_mirror_report;

/* A `source` with no identity takes the destination's, or else the one that it presents. The report is the arena's. */
SW_MUST_CHECK bool sw_mirror(sw_context *context, const sw_registry_config *source, const sw_mirror_options *options,
                             sw_arena *arena, sw_mirror_report *out, sw_error **err);

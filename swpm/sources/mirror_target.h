/* The place that a mirror is written to, and what it holds already. */
#pragma once
#include "keys/registry/reader.h"
#include "swpm/sources/mirror_note.h"

bool sw_mirror_carries(const sw_revocations *revocations, const sw_entry *entry); /* Its package, if it has one. */

typedef struct {
    const char *location;
    sw_store *store; /* NULL for one that is only looked at and does not exist. */
    sw_mirror_note note;
    sw_reader *reader; /* Over its head, or NULL while it has no sound one. */
} sw_mirror_target;

/* Refuses a place where something else would be overwritten. All of it belongs to the arena. */
SW_MUST_CHECK bool sw_mirror_target_open(sw_context *context, const char *location, const sw_store_options *options,
                                         sw_arena *arena, sw_mirror_target *out, sw_error **err);
/* Refuses a source that is another registry, or whose log or revocations do not follow from the target's. */
SW_MUST_CHECK bool sw_mirror_target_admit(sw_context *context, const sw_mirror_target *target, sw_reader *source,
                                          sw_error **err);

/* A mirror on a disk is looked over by size, which is how power loss in the middle of a refresh shows. */
typedef enum { SW_MIRROR_INTACT, SW_MIRROR_LACKS_PACKAGES, SW_MIRROR_DAMAGED } sw_mirror_condition;
sw_mirror_condition sw_mirror_target_inspect(const sw_mirror_target *target);
/* Removes the index files that neither `source`, just copied, nor the head that it replaced has a use for. */
SW_MUST_CHECK bool sw_mirror_target_prune(const sw_mirror_target *target, sw_reader *source, sw_error **err);

uint64_t sw_mirror_target_size_of(const sw_mirror_target *target, const char *path);
/* Errors have the code "destination", so that nobody takes them for the source's. */
SW_MUST_CHECK bool sw_mirror_target_put(sw_mirror_target *target, const char *path, sw_body *body, sw_error **err);
SW_MUST_CHECK bool sw_mirror_target_put_bytes(sw_mirror_target *target, const char *path, sw_str bytes, sw_error **err);
SW_MUST_CHECK bool sw_mirror_target_put_note(sw_mirror_target *target, sw_error **err);

/* The file `mirror`: which packages and blobs a mirror holds. It is unsigned, and only ever says what to copy. */
#pragma once
#include "format/support/json.h"
#include "swpm/sources/store.h"

#define SW_MIRROR_NOTE_MAX_BYTES (64 * SW_MIB)

typedef struct {
    bool present;
    sw_digest identity;
    bool complete;    /* It holds every release that is not revoked. */
    bool second_hand; /* It was last filled from another mirror, which can gain files under the same head. */
    json_t *packages; /* Unless complete: an object whose keys are package digests. */
    json_t *blobs;    /* From each blob's name to {"sha256","size"}. */
} sw_mirror_note;

/* What it holds belongs to the arena. Without the file, or with a NULL store, *out is empty but usable. */
SW_MUST_CHECK bool sw_mirror_note_read(sw_store *store, sw_arena *arena, sw_mirror_note *out, sw_error **err);
SW_MUST_CHECK bool sw_mirror_note_parse(sw_str text, sw_arena *arena, sw_mirror_note *out, sw_error **err);
void sw_mirror_note_write(const sw_mirror_note *note, sw_buf *out);

typedef struct {
    sw_digest name, sha256;
    uint64_t size;
} sw_noted_blob;
SW_MUST_CHECK bool sw_mirror_note_blob(const sw_mirror_note *note, const char *name, sw_noted_blob *out);
void sw_mirror_note_add_blob(sw_mirror_note *note, const sw_noted_blob *blob);

/* The bulky part of an installed skill's record: its files' hashes, manifest, envelope and log proof.
 *
 * One install appends all of its skills to one file in `.swpm/details`, since making files is what installs spend
 * their time on. The sealed state holds each one's place and digest. */
#pragma once
#include "swpm/project/prefix.h"

#define SW_DETAILS_DIR "details"

typedef struct {
    sw_file_list files;
    sw_str manifest;        /* sw_skill_to_json's, as text. */
    sw_str envelope, proof; /* Empty where there is none. */
} sw_details;

/* Fails with the code "record_lost" when a crash has cut it short. All of *out belongs to the arena. */
SW_MUST_CHECK bool sw_details_load(const sw_project *project, const sw_record *record, sw_arena *arena, sw_details *out,
                                   sw_error **err);
SW_MUST_CHECK bool sw_details_skill(const sw_details *details, sw_arena *arena, sw_skill **out, sw_error **err);

/* Appends to `pending`, which is to follow the first `written` bytes of `file`, and notes the place in `record`. */
void sw_details_write(const sw_details *details, const char *file, uint64_t written, sw_buf *pending, sw_arena *arena,
                      sw_record *record);
/* Removes the files that no record points to. */
void sw_details_collect(const sw_prefix *prefix);

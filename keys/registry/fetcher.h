/* Gathers the files that are wanted into batches for the fetch callback, and keeps what arrives. */
#pragma once
#include "format/support/map.h"
#include "keys/registry/files.h"

enum { SW_FILES_PER_BATCH = 32 }; /* For walks over a whole registry, which keep one batch at a time. */

/* A file that is named by its digest. One of length 0 is not stored. */
typedef struct {
    uint64_t length;
    sw_digest digest;
} sw_file_ref;

/* Set the first three members. All that it keeps goes with the arena. */
typedef struct {
    sw_registry_fetch *fetch;
    void *user;
    sw_arena *arena;
    sw_map files;
    SW_VEC(sw_registry_file) wanted;
} sw_fetcher;

/* One over the same callback that keeps its files in another arena. */
sw_fetcher sw_fetcher_fork(const sw_fetcher *fetcher, sw_arena *arena);

/* Queues a file unless it is queued or here. */
void sw_fetcher_want(sw_fetcher *fetcher, const char *path, size_t max_bytes);
void sw_fetcher_want_ref(sw_fetcher *fetcher, const char *folder, const sw_file_ref *ref);
/* Fetches what is queued, if anything is. */
SW_MUST_CHECK bool sw_fetcher_run(sw_fetcher *fetcher, sw_error **err);

/* False when the file has not been fetched, or does not exist. */
bool sw_fetcher_find(const sw_fetcher *fetcher, const char *path, sw_str *out);
bool sw_fetcher_has_tried(const sw_fetcher *fetcher, const char *folder, const sw_file_ref *ref);
/* These run the queue if the file has not been fetched. One that does not exist fails with the code "superseded", and
 * one that is not what `ref` says is refused as "digest_mismatch". */
SW_MUST_CHECK bool sw_fetcher_get(sw_fetcher *fetcher, const char *path, size_t max_bytes, sw_str *out, sw_error **err);
SW_MUST_CHECK bool sw_fetcher_get_ref(sw_fetcher *fetcher, const char *folder, const sw_file_ref *ref, sw_str *out,
                                      sw_error **err);

/* These take bytes that came another way, and borrow them. The second drops any that are not what `ref` says. */
void sw_fetcher_supply(sw_fetcher *fetcher, const char *path, sw_str bytes);
void sw_fetcher_offer(sw_fetcher *fetcher, const char *folder, const sw_file_ref *ref, sw_str bytes);

sw_file_ref sw_file_ref_of(sw_str bytes);
bool sw_file_ref_equal(const sw_file_ref *a, const sw_file_ref *b);
/* "LENGTH DIGEST" at the end of a line. Reading fails for a length above `max_bytes`. */
void sw_file_ref_write(const sw_file_ref *ref, sw_buf *out);
SW_MUST_CHECK bool sw_file_ref_parse(sw_str fields, size_t max_bytes, sw_file_ref *out);

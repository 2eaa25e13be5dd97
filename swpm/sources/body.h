/* The bytes of one fetched file: in memory when it is small, else in an open file. */
#pragma once
#include "format/package.h"
#include "format/support/file.h"
#include "format/support/sha256.h"
#include "swpm/sources/running_digests.h"

enum { SW_BODY_MEMORY_MAX = 256 * 1024 }; /* Larger packages and blobs go through a file. */
#define SW_SPOOL_PREFIX ".partial-"       /* Starts the name of such a file. */

typedef struct {
    sw_buf bytes; /* Unless `in_file`. */
    bool in_file;
    int fd;           /* When `in_file`: positioned at the start whenever a body is handed over. */
    char *spool_path; /* Set while that file is a temporary one, which goes with the body. */
    uint64_t size;
    sw_running_digests *hashing; /* See sw_body_hash_ahead. */
    bool has_digests;
    sw_package_digests digests;
} sw_body;

/* `SW_AUTO_BODY sw_body body = {0};` is empty and is released at scope exit. */
#define SW_AUTO_BODY __attribute__((cleanup(sw_body_release)))
void sw_body_release(sw_body *body);
sw_body sw_body_take(sw_body *body);                    /* Leaves it empty. */
sw_package_source sw_body_package(const sw_body *body); /* Borrows it. */

/* Reads a plain file, or keeps it open when it is large and `may_stay_in_file`. More than `max_bytes` is an error with
 * the code "too_large"; a missing file only clears *found. */
SW_MUST_CHECK bool sw_body_open(int dir_fd, const char *path, uint64_t max_bytes, bool may_stay_in_file, sw_body *out,
                                bool *found, sw_error **err);
bool sw_body_refuse_size(const char *name, uint64_t max_bytes, sw_error **err); /* That error. */
/* Moves to a temporary file in `spool_dir` on passing SW_BODY_MEMORY_MAX. With no `spool_dir` it stays in memory. */
SW_MUST_CHECK bool sw_body_append(sw_body *body, sw_str bytes, const char *spool_dir, sw_error **err);
/* The same for part of a file, whose position is not used. */
SW_MUST_CHECK bool sw_body_append_range(sw_body *body, int fd, uint64_t offset, uint64_t size, const char *spool_dir,
                                        sw_error **err);
void sw_body_hash_ahead(sw_body *body); /* For a package that is arriving: other threads hash what has come so far. */
/* For one that is whole: takes both its digests where that is quicker than leaving one to sw_body_digest, and the other
 * to the readers of sw_body_package. */
void sw_body_finish_hashing(sw_body *body);
SW_MUST_CHECK bool sw_body_move_to_file(sw_body *body, const char *spool_dir, sw_error **err);
SW_MUST_CHECK bool sw_body_rewind(const sw_body *body, sw_error **err);
SW_MUST_CHECK bool sw_body_digest(const sw_body *body, sw_digest *out, sw_error **err); /* Leaves it rewound. */
SW_MUST_CHECK bool sw_body_write(const sw_body *body, int to_fd, sw_error **err);       /* And rewinds. */

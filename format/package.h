/* The package file: a zstd skippable frame with the envelope, then the payload, a zstd-compressed tar.
 * Nothing here checks a signature: open packages through keys/release.h. */
#pragma once
#include "format/tree.h"

#define SW_PACKAGE_SUFFIX ".swpkg"
#define SW_PACKAGE_MAX_BYTES ((uint64_t)2 << 30)
enum { SW_ENVELOPE_MAX_BYTES = 1 << 20 };

/* Where a package's bytes are: in the file `fd` when that is above 0 (its position is not used), else in `bytes`. */
typedef struct {
    sw_str bytes;
    int fd;
    const sw_digest *payload_digest; /* Optional: the caller has hashed these very bytes already. */
} sw_package_source;

typedef struct {
    sw_package_source source; /* Borrowed. */
    sw_str envelope;
    uint64_t size, payload_offset;
} sw_package;

/* Finds the envelope. Errors have the code "bad_package". */
SW_MUST_CHECK bool sw_package_open(sw_package_source source, sw_arena *arena, sw_package *out, sw_error **err);
/* Up to `max_bytes` from `offset`, which is not past the end; from a file they are read into `scratch`. */
SW_MUST_CHECK bool sw_package_read(const sw_package *package, uint64_t offset, size_t max_bytes, sw_buf *scratch,
                                   sw_str *out, sw_error **err);
/* Of the bytes from `offset` on: 0 gives the package digest, `payload_offset` the payload's. */
SW_MUST_CHECK bool sw_package_hash(const sw_package *package, uint64_t offset, sw_digest *out, sw_error **err);

/* Buffers and a decompressor that one thread reuses from package to package. */
typedef struct sw_package_reader sw_package_reader;
sw_package_reader *sw_package_reader_new(void);
void sw_package_reader_free(sw_package_reader *reader); /* Accepts NULL. */
SW_DEFINE_AUTO(sw_package_reader, sw_package_reader_free)

/* The payload's files. A walk is refused as soon as they pass `max_files` or `max_bytes`. The tree borrows the
 * package's source, and `reader`, which may be NULL. */
sw_tree *sw_package_tree(const sw_package *package, size_t max_files, uint64_t max_bytes, sw_package_reader *reader);

/* Hands `sink` a payload of `tree`, piece by piece and the same for the same files, and lists them. */
typedef bool sw_payload_sink(void *user, sw_str bytes, sw_error **err);
SW_MUST_CHECK bool sw_payload_stream(sw_tree *tree, sw_payload_sink *sink, void *user, sw_arena *arena,
                                     sw_file_list *files, sw_error **err);
/* The same with less compression, for a cache: only a release is compressed once and downloaded often. */
SW_MUST_CHECK bool sw_payload_stream_in_haste(sw_tree *tree, sw_payload_sink *sink, void *user, sw_arena *arena,
                                              sw_file_list *files, sw_error **err);
/* Appends the frame that goes before the payload. */
void sw_package_write_envelope(sw_str envelope, sw_buf *out);
/* `scope-name-1.2.0.swpkg` */
char *sw_package_file_name(sw_arena *arena, const char *name, const char *version);

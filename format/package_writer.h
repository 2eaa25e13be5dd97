/* Gathers a payload and puts its envelope in front, in memory while it is small and in temporary files after that. */
#pragma once
#include "format/package.h"

enum { SW_PACKAGE_MEMORY_BYTES = 4 << 20 };

typedef struct {
    sw_digest digest;
    uint64_t size;
    sw_file_list files;
    sw_buf tail; /* What is not in `fd`. */
    int fd;      /* 0 until it is needed. */
} sw_packed_payload;

#define SW_AUTO_PAYLOAD __attribute__((cleanup(sw_packed_payload_release)))

/* *out must be zeroed. Its list of files belongs to the arena. */
SW_MUST_CHECK bool sw_payload_pack(sw_tree *tree, sw_arena *arena, sw_packed_payload *out, sw_error **err);
/* *out borrows `memory`, which must be empty, or else names a file that is closed with the arena. */
SW_MUST_CHECK bool sw_package_assemble(sw_str envelope, const sw_packed_payload *payload, sw_arena *arena,
                                       sw_buf *memory, sw_package_source *out, sw_error **err);
void sw_packed_payload_release(sw_packed_payload *payload);

/* Writes a package where readers see the old file or the new. */
SW_MUST_CHECK bool sw_package_save(const sw_package *package, const char *path, sw_error **err);

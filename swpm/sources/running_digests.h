/* A large package's two digests, taken on another thread while its file is still being written. */
#pragma once
#include "format/package.h"

typedef struct sw_running_digests sw_running_digests;

sw_running_digests *sw_running_digests_new(int fd);        /* Borrows the file, which may only grow. */
void sw_running_digests_free(sw_running_digests *digests); /* Accepts NULL. */
void sw_running_digests_follow(sw_running_digests *digests, uint64_t file_size);

typedef struct {
    sw_digest whole, payload;
} sw_package_digests;

/* Once the file is whole. False when it is small, no package or unreadable: whoever hashes it then learns why. */
SW_MUST_CHECK bool sw_running_digests_finish(sw_running_digests *digests, uint64_t file_size, sw_package_digests *out);

/* Writing to a registry: signed requests, sent over HTTP or to `swpm-registry` for a folder. */
#pragma once
#include "swpm/sources/registry_client.h"

typedef struct {
    sw_entry draft;          /* As for sw_submission_add. */
    int package_fd;          /* For a release: its `draft.package_size` bytes are in this file, */
    uint64_t package_offset; /* from here on. */
    bool added;              /* Set on success. False: the registry said so already. */
} sw_change;

/* Signs and sends them in order, and builds them again when someone else got in first. Up to SW_SUBMIT_BATCH_COUNT
 * changes and SW_SUBMIT_BATCH_BYTES go in one request, which is logged whole or not at all. */
SW_MUST_CHECK bool sw_submit(sw_context *context, const sw_registry_config *registry, const sw_secret_key *key,
                             sw_change *changes, size_t count, sw_error **err);

enum { SW_SUBMIT_BATCH_COUNT = 1000, SW_SUBMIT_BATCH_BYTES = 128 * 1024 * 1024 };

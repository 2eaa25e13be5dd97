/* One submission: signed against one head, and sent over HTTP or to `swpm-registry` for a folder. */
#pragma once
#include "keys/registry/submission.h"
#include "swpm/sources/store.h"

typedef struct {
    sw_entry draft;          /* As for sw_submission_add. */
    int package_fd;          /* For a release: its `draft.package_size` bytes are in this file, */
    uint64_t package_offset; /* from here on. */
    bool added;              /* Set on success. False: the registry said so already. */
} sw_change;

/* The code "conflict" asks for another try with a new reader. */
SW_MUST_CHECK bool sw_deliver(sw_context *context, sw_store *store, sw_reader *reader, const sw_secret_key *key,
                              sw_change *changes, size_t count, sw_error **err);

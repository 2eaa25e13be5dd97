/* Brings packages from the cache or from a client's places to worker threads, for client_obtain.c. */
#pragma once
#include "swpm/sources/client_private.h"

enum {
    SW_MAX_WAITING_PACKAGES = 16,          /* When the network is faster than the disk, memory is used again. */
    SW_TWO_THREAD_PACKAGE_BYTES = 1 << 20, /* A larger one has its two digests checked side by side. */
};

typedef struct {
    sw_wanted_release *wanted; /* Each has its entry. */
    size_t count;
    sw_release_use *use;
    void *user;
    sw_log_claims claims; /* Their tiles travel with the packages. */
    /* Runs once on the caller's thread, when downloading is over and the workers are still busy. */
    bool (*meanwhile)(void *user, sw_error **err);
    void *meanwhile_user;
} sw_package_order;

SW_MUST_CHECK bool sw_client_get_packages(sw_client *client, const sw_package_order *order, sw_error **err);

/* For one that was fetched. `body` is NULL when `location` lacks it. Codes: "not_mirrored", "digest_mismatch". */
SW_MUST_CHECK bool sw_package_check_arrival(const sw_entry *entry, const sw_body *body, const char *location,
                                            sw_error **err);

/* Copies all of a registry's own files, checked, with the head last. Packages are for the caller to copy first:
 * sw_reader_each_entry lists them. */
#pragma once
#include "keys/registry/reader.h"

typedef struct {
    sw_registry_put *put;
    /* Optional. True for a file that the destination holds already, which is then neither fetched nor put. Asked only
     * about paths whose bytes are fixed within an epoch. */
    bool (*has)(void *user, const char *path);
    void *user;
} sw_copy_options;

SW_MUST_CHECK bool sw_registry_copy(sw_reader *reader, const sw_copy_options *options, sw_error **err);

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

/* Adds the paths of the index, catalog and revocation files that the reader's head needs: any other in those
 * three folders is superseded. */
SW_MUST_CHECK bool sw_reader_list_live(sw_reader *reader, sw_arena *arena, sw_map *paths, sw_error **err);

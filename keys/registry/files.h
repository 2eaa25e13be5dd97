/* A registry as a set of static files: their paths, and the two callbacks through which they are read and written. */
#pragma once
#include "format/support/sha256.h"

#define SW_HEAD_PATH "head"
#define SW_CHECKPOINT_PATH "checkpoint"
#define SW_PREVIEW_PATH "preview"
#define SW_INDEX_FOLDER "index"
#define SW_CATALOG_FOLDER "catalog"
#define SW_REVOKED_FOLDER "revoked"
#define SW_PACKAGES_FOLDER "packages"

typedef struct {
    char text[96];
} sw_registry_path;

sw_registry_path sw_package_path(const sw_digest *package_digest);            /* "packages/DIGEST.swpkg" */
sw_registry_path sw_digest_path(const char *folder, const sw_digest *digest); /* "FOLDER/DIGEST" */
sw_registry_path sw_root_path(uint64_t version);                              /* "root/1" */

typedef struct {
    sw_registry_path path;
    size_t max_bytes;
    bool found;  /* The callback sets these two. */
    sw_buf body; /* Empty at first; whoever asked releases it. */
} sw_registry_file;

/* Gets all of `files` at once. One that does not exist is no error; one over its `max_bytes` is. */
typedef bool sw_registry_fetch(void *user, sw_registry_file *files, size_t count, sw_error **err);
/* That, for a folder. `user` points at its descriptor, an int. */
bool sw_registry_fetch_folder(void *user, sw_registry_file *files, size_t count, sw_error **err);

/* Stores one file so that readers see all of it or none. SW_HEAD_PATH always comes last. */
typedef bool sw_registry_put(void *user, const char *path, sw_str bytes, sw_error **err);

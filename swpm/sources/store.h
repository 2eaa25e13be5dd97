/* A place that holds a registry's files: a folder, a web server, an S3 bucket or one tar file. None is trusted. */
#pragma once
#include "keys/registry/reader.h"
#include "swpm/sources/http.h"

#define SW_MIRROR_NOTE_PATH "mirror" /* The first file that `swpm mirror` writes, which marks a place as a mirror. */

typedef struct sw_store sw_store;

typedef struct {
    const char *path;
    uint64_t max_bytes;
    bool large;      /* It may arrive in a file. */
    bool optional;   /* Being denied counts as missing, since a bucket says that of what it does not have. */
    bool hash_ahead; /* It is a package: see sw_body_hash_ahead. */
} sw_store_request;

typedef struct {
    const sw_store_request *requests;
    size_t count;
    const char *spool_dir; /* Needed when a large file may pass SW_BODY_MEMORY_MAX. */
    /* In any order, on the caller's thread. `body` is NULL for a missing file, and may be taken. */
    bool (*arrived)(void *user, size_t index, sw_body *body, sw_error **err);
    void *user;
} sw_store_batch;

typedef bool sw_path_test(void *user, const char *path);

/* A kind of store starts its struct with this one. One thread at a time may use it. */
struct sw_store {
    const char *location;
    bool remote;
    sw_arena *arena; /* Owns the store. */
    bool (*get)(sw_store *store, const sw_store_batch *batch, sw_error **err);
    uint64_t (*size_of)(sw_store *store, const char *path); /* 0 when missing. A web server has only `get`. */
    /* Readers see all of a file or none. It may take the body, and may put off the work. */
    bool (*put)(sw_store *store, const char *path, sw_body *body, sw_error **err);
    bool (*flush)(sw_store *store, sw_error **err); /* All that was put is there before what follows. */
    /* Removes the files directly in `folder` that `unwanted` picks. NULL where nothing can be removed. */
    bool (*prune)(sw_store *store, const char *folder, sw_path_test *unwanted, void *user, sw_error **err);
};

typedef struct {
    bool writable; /* Makes it where it is missing, and keeps other writers out. */
    bool listed;   /* `size_of` will be asked. */
    bool personal; /* The user or the site named it, and not a project, so it may see their AWS keys' signatures. */
    sw_credentials credentials;
    const char *ca_file;
    int timeout_seconds; /* Above 0: one short attempt at each file. */
} sw_store_options;

/* `location` comes from sw_location_parse. The store belongs to the arena. Fetches nothing. */
SW_MUST_CHECK bool sw_store_open(sw_context *context, const char *location, const sw_store_options *options,
                                 sw_arena *arena, sw_store **out, sw_error **err);
bool sw_location_is_remote(const char *location);

SW_MUST_CHECK bool sw_store_get(sw_store *store, const sw_store_request *request, const char *spool_dir, sw_body *out,
                                bool *found, sw_error **err);
/* A verifying reader over the store, which lasts as long as it does. `options` needs no `fetch` or `user`. */
SW_MUST_CHECK bool sw_store_open_reader(sw_store *store, sw_reader_options options, sw_reader **out, sw_error **err);

/* Sends one request to a web server's store, with its credentials. `request.url` is a path under the location. */
SW_MUST_CHECK bool sw_store_send(sw_store *store, sw_http_request request, sw_http_response *out, sw_error **err);

/* The kinds, among which sw_store_open chooses. */
typedef bool sw_store_opener(sw_context *context, const char *location, const sw_store_options *options,
                             sw_arena *arena, sw_store **out, sw_error **err);
sw_store_opener sw_store_open_folder, sw_store_open_tar, sw_store_open_web, sw_store_open_s3;

/* Chooses the kind of a store, and reads from any kind. */
#include "swpm/sources/store.h"
#include "swpm/sources/url.h"

bool sw_location_is_remote(const char *location)
{
    return sw_url_is_http(location) || sw_url_is_s3(location);
}

static sw_store_opener *choose_kind(const char *location)
{
    if (sw_location_is_remote(location))
        return sw_url_is_s3(location) ? sw_store_open_s3 : sw_store_open_web;
    struct stat status;
    const bool is_file =
        stat(location, &status) == 0 ? !S_ISDIR(status.st_mode) : sw_str_ends_with(sw_str_from(location), ".tar");
    return is_file ? sw_store_open_tar : sw_store_open_folder;
}

bool sw_store_open(sw_context *context, const char *location, const sw_store_options *options, sw_arena *arena,
                   sw_store **out, sw_error **err)
{
    if (!choose_kind(location)(context, location, options, arena, out, err))
        return false;
    (*out)->location = location;
    (*out)->remote = sw_location_is_remote(location);
    (*out)->arena = arena;
    return true;
}

typedef struct {
    sw_body *body;
    bool *found;
} single_file;

static bool keep_single(void *user, size_t index, sw_body *body, sw_error **err)
{
    (void)index, (void)err;
    const single_file *single = user;
    *single->found = body != NULL;
    if (body)
        *single->body = sw_body_take(body);
    return true;
}

bool sw_store_get(sw_store *store, const sw_store_request *request, const char *spool_dir, sw_body *out, bool *found,
                  sw_error **err)
{
    *found = false;
    single_file single = {out, found};
    return store->get(store, &(sw_store_batch){request, 1, spool_dir, keep_single, &single}, err);
}

static bool keep_file(void *user, size_t index, sw_body *body, sw_error **err)
{
    (void)err;
    sw_registry_file *file = (sw_registry_file *)user + index;
    file->found = body != NULL;
    if (body)
        file->body = sw_body_take(body).bytes;
    return true;
}

static bool fetch_files(void *store, sw_registry_file *files, size_t count, sw_error **err)
{
    SW_AUTO_FREE sw_store_request *requests = sw_alloc((count + 1) * sizeof(*requests));
    for (size_t i = 0; i < count; i++) {
        const char *path = files[i].path.text;
        requests[i] = (sw_store_request){path, files[i].max_bytes, .optional = !sw_equal(path, SW_HEAD_PATH)};
    }
    return ((sw_store *)store)->get(store, &(sw_store_batch){requests, count, NULL, keep_file, files}, err);
}

static void release_reader(void *reader)
{
    sw_reader_free(reader);
}

bool sw_store_open_reader(sw_store *store, sw_reader_options options, sw_reader **out, sw_error **err)
{
    options.fetch = fetch_files;
    options.user = store;
    return sw_reader_open(&options, out, err) && sw_arena_own(store->arena, *out, release_reader);
}

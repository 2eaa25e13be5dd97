/* A web server as a store, which can only be read. */
#include "swpm/sources/store_web.h"

typedef struct {
    sw_web_store *web;
    const sw_store_batch *batch;
} download;

static bool describe_get(void *user, size_t index, sw_arena *arena, sw_http_request *out, sw_error **err)
{
    (void)err;
    const download *job = user;
    const sw_store_request *request = &job->batch->requests[index];
    *out = job->web->model;
    out->url = sw_arena_format(arena, "%s/%s", job->web->base_url, request->path);
    out->max_bytes = SW_MAX(request->max_bytes, 1);
    out->hash_ahead = request->hash_ahead;
    out->spool_dir = request->large ? job->batch->spool_dir : NULL;
    return true;
}

static bool deliver(void *user, size_t index, const char *url, sw_http_response *response, sw_error **err)
{
    const sw_store_batch *batch = ((download *)user)->batch;
    const long status = response->status;
    if (status == 404 || status == 410 || (status == 403 && batch->requests[index].optional))
        return batch->arrived(batch->user, index, NULL, err);
    return status == 200 ? batch->arrived(batch->user, index, &response->body, err)
                         : sw_http_status_error(url, status, err);
}

static bool web_get(sw_store *store, const sw_store_batch *batch, sw_error **err)
{
    download job = {(sw_web_store *)store, batch};
    return sw_http_run(job.web->http, &(sw_http_batch){batch->count, describe_get, deliver, &job}, err);
}

static void close_http(void *http)
{
    sw_http_free(http);
}

void sw_web_store_start(sw_context *context, const char *base_url, const sw_store_options *options, sw_arena *arena,
                        sw_web_store *web)
{
    *web = (sw_web_store){
        .store = {.get = web_get},
        .http = sw_arena_own(arena, sw_http_new(context), close_http),
        .base_url = base_url,
        .credentials = options->credentials,
        .model = {.credentials = &web->credentials,
                  .ca_file = options->ca_file,
                  .timeout_seconds = options->timeout_seconds,
                  .no_retry = options->timeout_seconds > 0},
    };
}

bool sw_store_open_web(sw_context *context, const char *location, const sw_store_options *options, sw_arena *arena,
                       sw_store **out, sw_error **err)
{
    if (options->writable || options->listed) {
        sw_error_usage(err, "cannot write to `%s`", location);
        return sw_error_hint(err, "give a folder, a .tar file or an s3:// bucket, and serve that");
    }
    sw_web_store *web = SW_ARENA_NEW(arena, sw_web_store);
    sw_web_store_start(context, location, options, arena, web);
    *out = &web->store;
    return true;
}

bool sw_store_send(sw_store *store, sw_http_request request, sw_http_response *out, sw_error **err)
{
    const sw_web_store *web = (sw_web_store *)store;
    SW_AUTO_FREE char *url = sw_format("%s/%s", web->base_url, request.url);
    request.url = url;
    request.credentials = web->model.credentials;
    request.ca_file = web->model.ca_file;
    return sw_http_send(web->http, &request, out, err);
}

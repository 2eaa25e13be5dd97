/* An S3 bucket as a store. libcurl signs the requests, with the keys in the usual AWS variables. */
#include "format/support/codec.h"
#include "format/support/map.h"
#include "format/support/variable.h"
#include "swpm/sources/registries.h"
#include "swpm/sources/store_web.h"
#include "swpm/sources/url.h"

enum { MAX_QUEUED_UPLOADS = 32, MAX_LISTING_PAGES = 10000, MAX_HEADERS = 6 };

typedef struct {
    char *path;
    sw_body body;
    bool removes;
} upload;

typedef struct {
    sw_web_store web;
    sw_arena *arena;
    const char *bucket_url;
    const char *prefix;       /* Of every key: empty, or ending in a slash. */
    const char *token_header; /* NULL without temporary credentials. */
    sw_map sizes;             /* From path to a uint64_t, as listed on opening. */
    upload queue[MAX_QUEUED_UPLOADS];
    size_t queued;
} bucket_store;

static const char **start_headers(const bucket_store *bucket, const sw_digest *content, sw_arena *arena, size_t *count)
{
    const char **headers = SW_ARENA_ARRAY(arena, const char *, MAX_HEADERS);
    *count = 0;
    headers[(*count)++] = sw_arena_format(arena, "x-amz-content-sha256: %s", sw_digest_hex(content).text);
    if (bucket->token_header)
        headers[(*count)++] = bucket->token_header;
    return headers;
}

/* The text of the next <tag>. Keys and tokens of ours need none of XML's escapes. */
static bool take_element(sw_str *rest, const char *tag, sw_str *text)
{
    for (sw_str name; sw_str_cut(*rest, '<', NULL, rest) && sw_str_cut(*rest, '>', &name, rest);) {
        if (sw_str_is(name, tag))
            return sw_str_cut(*rest, '<', text, NULL);
    }
    return false;
}

static bool explain_status(const char *url, const sw_http_response *response, sw_error **err)
{
    sw_str answer = sw_buf_view(&response->body.bytes);
    sw_str code;
    sw_http_status_error(url, response->status, err);
    if (take_element(&answer, "Code", &code))
        sw_error_wrap(err, "the bucket says %.*s", SW_STR_ARG(code));
    return sw_error_hint(err, "check that the bucket exists, and AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY, AWS_REGION "
                              "and AWS_ENDPOINT_URL");
}

static void note_sizes(bucket_store *bucket, sw_str listing)
{
    for (sw_str key, digits; take_element(&listing, "Key", &key) && take_element(&listing, "Size", &digits);) {
        uint64_t *size = SW_ARENA_NEW(bucket->arena, uint64_t);
        if (sw_str_take_prefix(&key, bucket->prefix) && sw_str_to_u64(digits, size))
            sw_map_put(bucket->arena, &bucket->sizes, sw_arena_str(bucket->arena, key), size);
    }
}

/* One request for each thousand files says what an interrupted run has left. */
static bool list_objects(bucket_store *bucket, sw_error **err)
{
    SW_AUTO_BUF sw_buf continuation = {0};
    for (int page = 0; page < MAX_LISTING_PAGES; page++) {
        /* libcurl signs the query as it stands, so it is written sorted and escaped. */
        SW_AUTO_BUF sw_buf url = {0};
        sw_buf_printf(&url, "%s/?%slist-type=2&prefix=", bucket->bucket_url, sw_buf_text(&continuation));
        sw_percent_encode(sw_str_from(bucket->prefix), "", &url);
        sw_http_request request = bucket->web.model;
        request.url = url.data;
        SW_AUTO_RESPONSE sw_http_response response = {0};
        if (!sw_http_send(bucket->web.http, &request, &response, err))
            return false;
        if (response.status != 200)
            return explain_status(bucket->bucket_url, &response, err);
        sw_str listing = sw_buf_view(&response.body.bytes);
        note_sizes(bucket, listing);
        sw_str token;
        if (!take_element(&listing, "NextContinuationToken", &token) || token.length == 0)
            return true;
        sw_buf_set_length(&continuation, 0);
        sw_buf_add_text(&continuation, "continuation-token=");
        sw_percent_encode(token, "", &continuation);
        sw_buf_add_char(&continuation, '&');
    }
    return sw_error_set(err, "the listing of `%s` does not end", bucket->bucket_url);
}

static uint64_t bucket_size_of(sw_store *store, const char *path)
{
    const uint64_t *size = sw_map_find(&((bucket_store *)store)->sizes, path);
    return size ? *size : 0;
}

static bool describe_put(void *user, size_t index, sw_arena *arena, sw_http_request *out, sw_error **err)
{
    const bucket_store *bucket = user;
    const upload *file = &bucket->queue[index];
    sw_digest digest;
    if (!sw_body_digest(&file->body, &digest, err))
        return false;
    size_t count = 0;
    const char **headers = start_headers(bucket, &digest, arena, &count);
    headers[count++] = "Content-Type: application/octet-stream";
    /* Only the files at the top change under one name, and a CDN must not hold on to those. */
    if (!strchr(file->path, '/'))
        headers[count++] = "Cache-Control: no-cache";
    *out = bucket->web.model;
    out->url = sw_arena_format(arena, "%s/%s", bucket->web.base_url, file->path);
    out->method = file->removes ? "DELETE" : "PUT";
    out->headers = headers;
    out->upload = file->removes ? NULL : &file->body;
    return true;
}

static bool check_put(void *user, size_t index, const char *url, sw_http_response *response, sw_error **err)
{
    (void)user, (void)index;
    return response->status / 100 == 2 || explain_status(url, response, err);
}

static void drop_queue(void *store)
{
    for (bucket_store *bucket = store; bucket->queued > 0;) {
        upload *file = &bucket->queue[--bucket->queued];
        free(file->path);
        sw_body_release(&file->body);
    }
}

static bool bucket_flush(sw_store *store, sw_error **err)
{
    bucket_store *bucket = (bucket_store *)store;
    const bool sent =
        sw_http_run(bucket->web.http, &(sw_http_batch){bucket->queued, describe_put, check_put, bucket}, err);
    drop_queue(bucket);
    return sent;
}

static bool enqueue(sw_store *store, upload file, sw_error **err)
{
    bucket_store *bucket = (bucket_store *)store;
    bucket->queue[bucket->queued++] = file;
    return bucket->queued < MAX_QUEUED_UPLOADS || bucket_flush(store, err);
}

static bool bucket_put(sw_store *store, const char *path, sw_body *body, sw_error **err)
{
    return enqueue(store, (upload){.path = sw_strdup(path), .body = sw_body_take(body)}, err);
}

static bool bucket_prune(sw_store *store, const char *folder, sw_path_test *unwanted, void *user, sw_error **err)
{
    SW_EACH (object, &((bucket_store *)store)->sizes.entries) {
        sw_str parent;
        const char *path = object->key.data;
        if (sw_str_cut_last(object->key, '/', &parent, NULL) && sw_str_is(parent, folder) && unwanted(user, path) &&
            !enqueue(store, (upload){.path = sw_strdup(path), .removes = true}, err))
            return false;
    }
    return bucket_flush(store, err);
}

static bool locate(sw_context *context, const char *location, const char *region, bucket_store *bucket, sw_error **err)
{
    const sw_str name = sw_url_authority(location);
    const char *path = name.data + name.length;
    /* The name becomes part of a host's, and the location may come from a project. */
    if (strspn(name.data, "abcdefghijklmnopqrstuvwxyz0123456789.-") != name.length ||
        strspn(path, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-/") != strlen(path))
        return sw_error_usage(err, "`%s` may hold only letters, digits and `._-/`, with the bucket in lower case",
                              location);
    bucket->prefix = *path ? sw_arena_format(bucket->arena, "%s/", path + 1) : "";
    const char *endpoint = sw_variable("AWS_ENDPOINT_URL_S3", sw_variable("AWS_ENDPOINT_URL", NULL));
    if (endpoint && !sw_location_parse(context, endpoint, NULL, bucket->arena, &endpoint, err))
        return sw_error_wrap(err, "cannot use AWS_ENDPOINT_URL");
    if (!endpoint && !sw_str_contains(name, ".")) { /* A dotted name would not match the certificate. */
        bucket->bucket_url =
            sw_arena_format(bucket->arena, "https://%.*s.s3.%s.amazonaws.com", SW_STR_ARG(name), region);
        return true;
    }
    if (!endpoint)
        endpoint = sw_arena_format(bucket->arena, "https://s3.%s.amazonaws.com", region);
    bucket->bucket_url = sw_arena_format(bucket->arena, "%s/%.*s", endpoint, SW_STR_ARG(name));
    return true;
}

bool sw_store_open_s3(sw_context *context, const char *location, const sw_store_options *options, sw_arena *arena,
                      sw_store **out, sw_error **err)
{
    bucket_store *bucket = SW_ARENA_NEW(arena, bucket_store);
    bucket->arena = arena;
    const char *region = sw_variable("AWS_REGION", sw_variable("AWS_DEFAULT_REGION", "us-east-1"));
    if (!locate(context, location, region, bucket, err))
        return false;
    sw_store_options signing = *options;
    signing.credentials = (sw_credentials){0};
    if (options->personal && sw_variable("AWS_ACCESS_KEY_ID", NULL)) {
        signing.credentials = (sw_credentials){.user = sw_variable("AWS_ACCESS_KEY_ID", NULL),
                                               .password = sw_variable("AWS_SECRET_ACCESS_KEY", ""),
                                               .aws_signing = sw_arena_format(arena, "aws:amz:%s:s3", region)};
        if (sw_variable("AWS_SESSION_TOKEN", NULL))
            bucket->token_header =
                sw_arena_format(arena, "x-amz-security-token: %s", sw_variable("AWS_SESSION_TOKEN", ""));
    }
    const sw_str name = sw_url_authority(location);
    sw_web_store_start(context, sw_arena_format(arena, "%s%s", bucket->bucket_url, name.data + name.length), &signing,
                       arena, &bucket->web);
    const sw_digest nothing = sw_sha256(SW_STR(""));
    size_t header_count = 0;
    bucket->web.model.headers = start_headers(bucket, &nothing, arena, &header_count);
    bucket->web.store.size_of = bucket_size_of;
    bucket->web.store.put = bucket_put;
    bucket->web.store.flush = bucket_flush;
    bucket->web.store.prune = bucket_prune;
    *out = sw_arena_own(arena, bucket, drop_queue);
    return !options->listed || list_objects(bucket, err);
}

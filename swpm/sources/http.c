/* Drives a batch of HTTP requests over libcurl's multi interface. */
#include "swpm/sources/http.h"
#include "format/support/clock.h"
#include "format/support/path.h"
#include "format/support/variable.h"
#include "swpm/sources/http_transfer.h"

enum {
    /* As many requests are kept under way as can be dealt with in one round trip. A distant server is so asked for
     * everything at once, and a near one costs few connections. */
    MAX_REQUESTS = 64,
    MIN_REQUESTS = 4,
    REQUESTS_AT_A_GO = 4, /* The first are on their way while later ones still connect. */
    US_FOR_EACH_REQUEST = 100,
    DEFAULT_STALL_SECONDS = 30,
    MAX_STALL_SECONDS = 3600,
    DEFAULT_RETRIES = 3,
    MAX_RETRIES = 10,
    CANCEL_CHECK_MS = 100,
    NS_IN_MS = 1000 * 1000,
};

struct sw_http {
    sw_context *context;
    sw_arena *arena;
    sw_transfer_settings settings;
    CURLM *multi;
    int64_t least_latency_us; /* 0 until something has been answered. */
    bool told_of_waiting;
    size_t busy;
    sw_transfer transfers[MAX_REQUESTS];
};

sw_http *sw_http_new(sw_context *context)
{
    sw_http *http = SW_NEW(sw_http);
    http->context = context;
    http->arena = sw_arena_new();
    return http;
}

void sw_http_free(sw_http *http)
{
    if (!http)
        return;
    for (size_t i = 0; i < MAX_REQUESTS && http->transfers[i].easy; i++)
        http->settings.curl->curl_easy_cleanup(http->transfers[i].easy);
    if (http->multi)
        http->settings.curl->curl_multi_cleanup(http->multi);
    sw_arena_free(http->arena);
    free(http);
}

static bool read_number(const char *name, uint64_t min, uint64_t max, uint64_t *value, sw_error **err)
{
    const char *text = sw_variable(name, NULL);
    if (!text || (sw_str_to_u64(sw_str_from(text), value) && *value >= min && *value <= max))
        return true;
    return sw_error_usage(err, "%s must be a whole number from %d to %d, not `%s`", name, (int)min, (int)max, text);
}

static bool start(sw_http *http, sw_error **err)
{
    uint64_t stall_seconds = DEFAULT_STALL_SECONDS;
    uint64_t retries = DEFAULT_RETRIES;
    if (!read_number("SWPM_HTTP_TIMEOUT", 1, MAX_STALL_SECONDS, &stall_seconds, err) ||
        !read_number("SWPM_HTTP_RETRIES", 0, MAX_RETRIES, &retries, err))
        return false;
    const sw_curl *curl = sw_curl_await(err);
    if (!curl)
        return false;
    const char *netrc = sw_variable("NETRC", NULL);
    if (!netrc && http->context->user_home)
        netrc = sw_path_join(http->arena, http->context->user_home, ".netrc");
    http->settings = (sw_transfer_settings){
        .curl = curl,
        .stall_seconds = (long)stall_seconds,
        .retries = (int)retries,
        .ca_file = sw_variable("SWPM_CA_FILE", sw_variable("SSL_CERT_FILE", NULL)),
        .netrc_file = netrc && sw_file_exists(AT_FDCWD, netrc) ? netrc : NULL,
    };
    http->multi = curl->curl_multi_init();
    if (!http->multi)
        return sw_error_set(err, "cannot start libcurl");
    curl->curl_multi_setopt(http->multi, CURLMOPT_MAXCONNECTS, (long)MAX_REQUESTS);
    return true;
}

static void launch(sw_http *http, sw_transfer *transfer)
{
    sw_transfer_prepare(transfer);
    http->settings.curl->curl_multi_add_handle(http->multi, transfer->easy);
}

static void retire(sw_http *http, sw_transfer *transfer)
{
    sw_transfer_clear(transfer);
    http->busy--;
}

static bool has_line_break(const char *text)
{
    return text && strpbrk(text, "\r\n");
}

static bool check_request(const sw_http *http, const sw_http_request *request, sw_error **err)
{
    if (http->context->options.offline) {
        sw_error_raise(err, SW_FAILED, "offline", "`%s` needs the network", request->url);
        return sw_error_hint(err, "run it again without --offline");
    }
    bool broken = request->credentials && has_line_break(request->credentials->token);
    for (const char *const *line = request->headers; line && *line; line++)
        broken |= has_line_break(*line);
    return !broken || sw_error_set(err, "a token or header for `%s` holds a line break", request->url);
}

static bool begin_request(sw_http *http, const sw_http_batch *batch, size_t index, sw_error **err)
{
    SW_AUTO(sw_arena) arena = sw_arena_new();
    sw_http_request request = {0};
    if (!batch->describe(batch->user, index, arena, &request, err) || !check_request(http, &request, err) ||
        (!http->multi && !start(http, err)))
        return false;
    sw_transfer *transfer = http->transfers;
    while (transfer->arena)
        transfer++;
    CURL *easy = transfer->easy ? transfer->easy : http->settings.curl->curl_easy_init();
    if (!easy)
        return sw_error_set(err, "cannot start libcurl");
    *transfer = (sw_transfer){.settings = &http->settings,
                              .easy = easy,
                              .arena = SW_STEAL(arena),
                              .index = index,
                              .request = request,
                              .url = request.url,
                              .is_one_of_many = transfer >= http->transfers + MIN_REQUESTS &&
                                                request.max_bytes <= SW_BODY_MEMORY_MAX};
    http->busy++;
    launch(http, transfer);
    return true;
}

static void postpone(sw_http *http, sw_transfer *transfer, int64_t delay_ms)
{
    transfer->resume_ns = sw_clock_monotonic_ns() + delay_ms * NS_IN_MS;
    if (delay_ms < 1000 || http->told_of_waiting)
        return;
    http->told_of_waiting = true;
    sw_context_note(http->context, "`%s` is busy; trying again in %s", transfer->request.url,
                    sw_duration_text(delay_ms / 1000).text);
}

static bool end_attempt(sw_http *http, const sw_http_batch *batch, CURLMsg message, sw_error **err)
{
    sw_transfer *transfer = NULL;
    http->settings.curl->curl_easy_getinfo(message.easy_handle, CURLINFO_PRIVATE, &transfer);
    http->settings.curl->curl_multi_remove_handle(http->multi, transfer->easy);
    int64_t delay_ms = 0;
    const sw_transfer_outcome outcome = sw_transfer_judge(transfer, message.data.result, &delay_ms, err);
    if (outcome == SW_TRANSFER_AGAIN)
        postpone(http, transfer, delay_ms);
    if (outcome != SW_TRANSFER_ANSWERED)
        return outcome == SW_TRANSFER_AGAIN;
    const int64_t latency = SW_MAX(sw_transfer_latency_us(transfer), 1);
    if (http->least_latency_us == 0 || latency < http->least_latency_us)
        http->least_latency_us = latency;
    const bool accepted = batch->done(batch->user, transfer->index, transfer->request.url, &transfer->response, err);
    retire(http, transfer);
    return accepted;
}

/* Starts those whose wait is over. Returns how long the loop may sleep. */
static int resume_waiting(sw_http *http)
{
    const int64_t now = sw_clock_monotonic_ns();
    int64_t sleep_ms = CANCEL_CHECK_MS;
    for (sw_transfer *transfer = http->transfers; transfer < http->transfers + MAX_REQUESTS; transfer++) {
        if (transfer->resume_ns > now)
            sleep_ms = SW_MIN(sleep_ms, (transfer->resume_ns - now) / NS_IN_MS + 1);
        else if (transfer->resume_ns)
            launch(http, transfer);
    }
    return (int)sleep_ms;
}

/* Moves every transfer along, and may sleep if none has ended. */
static bool advance(sw_http *http, const sw_http_batch *batch, bool may_sleep, sw_error **err)
{
    const sw_curl *curl = http->settings.curl;
    const int sleep_ms = resume_waiting(http);
    int count = 0;
    if (curl->curl_multi_perform(http->multi, &count) != CURLM_OK)
        return sw_error_set(err, "libcurl failed");
    bool ended = false;
    for (const CURLMsg *message; (message = curl->curl_multi_info_read(http->multi, &count)); ended = true) {
        if (!end_attempt(http, batch, *message, err))
            return false;
    }
    if (may_sleep && !ended && curl->curl_multi_poll(http->multi, NULL, 0, sleep_ms, NULL) != CURLM_OK)
        return sw_error_set(err, "libcurl failed");
    return sw_context_proceed(http->context, err);
}

static size_t room_for_requests(const sw_http *http)
{
    const size_t wanted = (size_t)SW_MAX(http->least_latency_us / US_FOR_EACH_REQUEST, MIN_REQUESTS);
    const size_t width = SW_MIN(wanted, MAX_REQUESTS);
    return width > http->busy ? width - http->busy : 0;
}

static bool run_batch(sw_http *http, const sw_http_batch *batch, sw_error **err)
{
    for (size_t next = 0; next < batch->count || http->busy > 0;) {
        const size_t startable = SW_MIN(batch->count - next, room_for_requests(http));
        for (size_t i = 0; i < SW_MIN(startable, REQUESTS_AT_A_GO); i++) {
            if (!begin_request(http, batch, next++, err))
                return false;
        }
        if (!advance(http, batch, startable <= REQUESTS_AT_A_GO, err))
            return false;
    }
    return true;
}

bool sw_http_run(sw_http *http, const sw_http_batch *batch, sw_error **err)
{
    const bool done = run_batch(http, batch, err);
    for (sw_transfer *transfer = http->transfers; http->busy > 0; transfer++) {
        if (!transfer->arena)
            continue;
        http->settings.curl->curl_multi_remove_handle(http->multi, transfer->easy);
        retire(http, transfer);
    }
    return done;
}

typedef struct {
    const sw_http_request *request;
    sw_http_response *response;
} exchange;

static bool describe_single(void *user, size_t index, sw_arena *arena, sw_http_request *out, sw_error **err)
{
    (void)index, (void)arena, (void)err;
    *out = *((exchange *)user)->request;
    return true;
}

static bool keep_single(void *user, size_t index, const char *url, sw_http_response *response, sw_error **err)
{
    (void)index, (void)url, (void)err;
    *((exchange *)user)->response = (sw_http_response){response->status, sw_body_take(&response->body)};
    return true;
}

bool sw_http_send(sw_http *http, const sw_http_request *request, sw_http_response *out, sw_error **err)
{
    exchange single = {request, out};
    return sw_http_run(http, &(sw_http_batch){1, describe_single, keep_single, &single}, err);
}

bool sw_http_status_error(const char *url, long status, sw_error **err)
{
    if (status == 401 || status == 403 || status == 407)
        return sw_error_raise(err, SW_FAILED, "unauthorized", "`%s` denies access (HTTP %ld)", url, status);
    if (status != 408 && status != 429 && status < 500)
        return sw_error_raise(err, SW_FAILED, "http_status", "`%s` answers HTTP %ld", url, status);
    sw_error_raise(err, SW_FAILED, "unreachable", "`%s` answers HTTP %ld", url, status);
    return sw_error_hint(err, "the server is busy or failing; try again later");
}

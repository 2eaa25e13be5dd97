/* One request on one libcurl handle, through its redirects and retries. Only http.c uses it. */
#pragma once
#include "swpm/sources/curl_library.h"
#include "swpm/sources/http.h"

typedef struct {
    const sw_curl *curl;
    long stall_seconds;
    int retries;
    const char *ca_file, *netrc_file; /* Either may be NULL. */
    bool needs_bundle;                /* The system's folder of authorities has not sufficed. */
} sw_transfer_settings;

typedef struct {
    sw_transfer_settings *settings;
    CURL *easy;
    sw_arena *arena; /* NULL while the handle is idle. */
    size_t index;
    sw_http_request request;
    const char *url; /* Where redirects have led. */
    int retries, redirects;
    int64_t resume_ns; /* While it waits to be tried again; else 0. */
    sw_http_response response;
    sw_buf waiting; /* Received, and not yet in the response's file. */
    uint64_t uploaded;
    sw_error *failure; /* Raised inside a callback. */
    bool cut_short;    /* We stopped reading an error page. */
    bool trusts_folder;
    bool is_one_of_many; /* And small: a large buffer would cost more in fresh pages than it saves in calls. */
    struct curl_slist *headers;
    char detail[CURL_ERROR_SIZE];
} sw_transfer;

typedef enum {
    SW_TRANSFER_ANSWERED,
    SW_TRANSFER_AGAIN, /* After *delay_ms. */
    SW_TRANSFER_FAILED,
} sw_transfer_outcome;

void sw_transfer_prepare(sw_transfer *transfer); /* Sets up the handle for one attempt. */
sw_transfer_outcome sw_transfer_judge(sw_transfer *transfer, CURLcode result, int64_t *delay_ms, sw_error **err);
int64_t sw_transfer_latency_us(const sw_transfer *transfer); /* From the request to the first byte of its answer. */
void sw_transfer_clear(sw_transfer *transfer);               /* Makes it idle, keeping the handle. */

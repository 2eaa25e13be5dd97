/* HTTP(S) requests, many at a time over kept connections, with retries, time-outs and caps. */
#pragma once
#include "swpm/sources/body.h"
#include "swpm/state/context.h"

/* Sent only to the origin that was asked, and only over HTTPS or to this machine. */
typedef struct {
    const char *token;           /* Bearer. */
    const char *user, *password; /* Basic, or with `aws_signing` the access key and its secret. */
    const char *aws_signing;     /* "aws:amz:REGION:s3" */
    bool netrc;                  /* Failing those, $NETRC or ~/.netrc. */
} sw_credentials;

typedef struct {
    const char *url;
    const char *method;         /* NULL: GET, or POST when there is something to send. */
    const char *const *headers; /* "Name: value", ending in NULL. None follows a redirect to another origin. */
    sw_str content;             /* What to send: these bytes, or all of `upload`. */
    const sw_body *upload;
    uint64_t max_bytes;    /* Of the answer. 0: 16 MiB. */
    const char *spool_dir; /* Where a large answer goes. NULL: it stays in memory. */
    bool hash_ahead;       /* The answer is a package: see sw_body_hash_ahead. */
    const sw_credentials *credentials;
    const char *ca_file;  /* NULL: $SWPM_CA_FILE, else $SSL_CERT_FILE, else the system's. */
    int timeout_seconds;  /* For the whole request. 0: only one that stalls is given up. */
    int patience_seconds; /* Added to the silence that counts as a stall, for an answer that takes work. */
    bool no_retry;        /* Otherwise a lost connection, 408, 429 and 5xx are tried again, with back-off. */
} sw_http_request;

typedef struct {
    long status;
    sw_body body;
} sw_http_response;

#define SW_AUTO_RESPONSE __attribute__((cleanup(sw_http_response_release)))
void sw_http_response_release(sw_http_response *response);

/* Keeps connections between calls. One thread at a time. libcurl is loaded by the first request. */
typedef struct sw_http sw_http;
sw_http *sw_http_new(sw_context *context);
void sw_http_free(sw_http *http);
SW_DEFINE_AUTO(sw_http, sw_http_free)

/* True whatever the status. Without an answer the code is "unreachable", "too_large" or "offline". */
SW_MUST_CHECK bool sw_http_send(sw_http *http, const sw_http_request *request, sw_http_response *out, sw_error **err);
/* The error for a status that the caller did not expect: "unauthorized", "unreachable" (429, 5xx) or "http_status". */
bool sw_http_status_error(const char *url, long status, sw_error **err);

typedef struct {
    size_t count;
    /* Describes request `index` when there is room for it. What it points to lasts until `done`: use `arena`. */
    bool (*describe)(void *user, size_t index, sw_arena *arena, sw_http_request *out, sw_error **err);
    /* In order of arrival, on the caller's thread. It may take the body. False ends the batch. */
    bool (*done)(void *user, size_t index, const char *url, sw_http_response *response, sw_error **err);
    void *user;
} sw_http_batch;
SW_MUST_CHECK bool sw_http_run(sw_http *http, const sw_http_batch *batch, sw_error **err);

/* One request and its response, whichever gateway carries them. */
#pragma once
#include "format/support/error.h"
#include "format/support/map.h"
#include <sys/types.h>

enum { HTTP_MAX_PATH_BYTES = 4096, HTTP_MAX_QUERY_BYTES = 4096 };
/* Above the largest upload, so that a refusal always reaches its sender. */
#define HTTP_MAX_DISCARDED_BYTES ((uint64_t)3 << 30)

/* What outlasts a request in a FastCGI process. A zeroed one with an arena is empty. */
typedef struct {
    sw_arena *arena;
    sw_map kept;
} http_site;

/* How the web server hands over a request. */
typedef struct {
    char *const *variables;                                  /* "NAME=value". Ends in NULL. */
    ssize_t (*read)(void *stream, void *bytes, size_t size); /* 0 at the end of the body, -1 on failure. */
    void *stream;
} http_source;

typedef struct {
    http_site *site;
    http_source source;
    sw_arena *arena;       /* Lasts for the request. */
    const char *directory; /* The registry's public folder. */

    const char *method;
    const char *base; /* Where the registry is mounted: "" or "/skills". */
    const char *path; /* Decoded, below `base`. Starts with a slash. */
    const char *rest; /* What a route's closing "*" matched. */
    sw_map query;     /* Decoded values, valid UTF-8. */
    int64_t unread;   /* Bytes of the body still to read; -1 when the request announces no length. */

    int status; /* 200 at first. A handler that fails may set it; otherwise the error decides. */
    const char *content_type;
    sw_buf headers, body;
} http_exchange;

/* A CGI variable such as "HTTP_ACCEPT". NULL when absent or empty. */
const char *http_variable(const http_exchange *exchange, const char *name);
/* NULL when absent or empty. */
const char *http_query(const http_exchange *exchange, const char *name);
/* Leaves *out alone when the parameter is absent. */
SW_MUST_CHECK bool http_query_number(const http_exchange *exchange, const char *name, uint64_t min, uint64_t max,
                                     uint64_t *out, sw_error **err);

/* Fails with the code "too_large", before a byte is read, when the request announces more than `max_bytes`. */
SW_MUST_CHECK bool http_body_limit(const http_exchange *exchange, uint64_t max_bytes, sw_error **err);
/* Fills `bytes`; *count is below `size` only at the body's end. Less than was announced fails as "cut_off". */
SW_MUST_CHECK bool http_body_read(http_exchange *exchange, void *bytes, size_t size, size_t *count, sw_error **err);

/* Reads what a handler left, up to HTTP_MAX_DISCARDED_BYTES: Apache drops the answer of a CGI that leaves any. */
void http_body_discard(http_exchange *exchange);

/* Bytes of `value` that could end the header are dropped. */
void http_add_header(http_exchange *exchange, const char *name, const char *value);
void http_reply_json(http_exchange *exchange, int status, const json_t *document); /* Borrows `document`. */

/* For an open database or store: `key` is a literal, and release(object) runs when the process ends. */
void http_site_keep(http_site *site, const char *key, void *object, void (*release)(void *));
void *http_site_find(const http_site *site, const char *key); /* NULL until it is kept. */

/* Fills in the request from `exchange->source`. */
SW_MUST_CHECK bool http_request_parse(http_exchange *exchange, sw_error **err);
/* The whole CGI response. */
void http_response_write(const http_exchange *exchange, sw_buf *out);

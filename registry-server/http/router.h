/* Route tables: which function answers a request, and what a failure looks like. */
#pragma once
#include "registry-server/http/exchange.h"

/* The CGI variable, or variable of the environment, that names the registry's public folder. */
#define HTTP_DIRECTORY_VARIABLE "SWPM_REGISTRY_DIR"

/* On failure the answer is {"error":{"code","message","hint"}}. Its status is `exchange->status` if the handler set
 * one of 400 or more; else 404 for the code "not_found", 409 "conflict", 413 "too_large", 400 "cut_off" and usage
 * errors, 403 refusals, 500 anything with an errno (whose cause is logged, and not sent), and 422 for the rest. */
typedef bool http_handler(http_exchange *exchange, sw_error **err);

/* For a handler whose error is no fault of the request, whatever its kind. Returns false. */
bool http_blame_server(http_exchange *exchange);

typedef struct {
    const char *method; /* "GET" answers HEAD too. */
    const char *path;   /* A closing "*" matches anything. */
    http_handler *handle;
} http_route;

typedef struct {
    const http_route *const *tables; /* Ends in NULL, and each table in {0}. The first match answers. */
    /* Shows a failure outside /api/ to a person. Optional. */
    void (*show_error)(http_exchange *exchange, const sw_error *error);
    /* A FastCGI requests this of itself as it starts and after each quiet hour, since most clients read only files and
     * never reach it. Optional. */
    const char *upkeep_path;
} http_application;

/* Appends the response to `out`, and to `log` a line for the operator when the fault is the server's. */
void http_answer(const http_application *application, http_site *site, const http_source *source, sw_buf *out,
                 sw_buf *log);

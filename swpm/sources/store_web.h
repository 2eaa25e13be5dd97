/* What a bucket shares with a web server: both are read by GET under a URL. */
#pragma once
#include "swpm/sources/store.h"

typedef struct {
    sw_store store;
    sw_http *http;
    const char *base_url;
    sw_credentials credentials;
    sw_http_request model; /* What all its requests have in common. */
} sw_web_store;

void sw_web_store_start(sw_context *context, const char *base_url, const sw_store_options *options, sw_arena *arena,
                        sw_web_store *web);

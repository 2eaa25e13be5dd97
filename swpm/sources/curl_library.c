/* Loads libcurl. */
#include "swpm/sources/curl_library.h"

static void start(const sw_curl *curl)
{
    curl->curl_global_init(CURL_GLOBAL_DEFAULT);
}

SW_LAZY_DEFINE(sw_curl, SW_CURL_FUNCTIONS, SW_LIBCURL_SONAME, start)

/* libcurl, loaded when the first request is made. */
#pragma once
#include "format/support/lazy.h"
#define CURL_DISABLE_TYPECHECK /* Its macros would rewrite calls through the table. */
#include <curl/curl.h>
#undef curl_easy_setopt
#undef curl_easy_getinfo
#undef curl_multi_setopt

#define SW_CURL_FUNCTIONS(F)                                                                                           \
    F(curl_global_init)                                                                                                \
    F(curl_easy_init)                                                                                                  \
    F(curl_easy_reset)                                                                                                 \
    F(curl_easy_setopt)                                                                                                \
    F(curl_easy_getinfo)                                                                                               \
    F(curl_easy_strerror)                                                                                              \
    F(curl_easy_cleanup)                                                                                               \
    F(curl_multi_init)                                                                                                 \
    F(curl_multi_setopt)                                                                                               \
    F(curl_multi_add_handle)                                                                                           \
    F(curl_multi_remove_handle)                                                                                        \
    F(curl_multi_perform)                                                                                              \
    F(curl_multi_poll)                                                                                                 \
    F(curl_multi_info_read)                                                                                            \
    F(curl_multi_cleanup)                                                                                              \
    F(curl_slist_append)                                                                                               \
    F(curl_slist_free_all)

SW_LAZY_DECLARE(sw_curl, SW_CURL_FUNCTIONS)

void sw_curl_start_loading(void);             /* On another thread. Await it before the process ends. */
const sw_curl *sw_curl_await(sw_error **err); /* As sw_curl_load, but on two threads. */

/* The little that decides where a request, and a secret with it, may go. */
#pragma once
#include "format/support/str.h"

bool sw_url_is_http(const char *text); /* Or HTTPS. */
bool sw_url_is_https(const char *text);
bool sw_url_is_s3(const char *text);
sw_str sw_url_authority(const char *url); /* "user@host:port" */
bool sw_url_same_origin(const char *a, const char *b);
bool sw_url_is_loopback(const char *url);

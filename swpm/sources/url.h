/* The little that decides where a request, and a secret with it, may go. */
#pragma once
#include "format/support/arena.h"

bool sw_url_is_http(const char *text); /* Or HTTPS. */
bool sw_url_is_https(const char *text);
bool sw_url_is_s3(const char *text);
sw_str sw_url_authority(const char *url); /* "user@host:port" */
bool sw_url_same_origin(const char *a, const char *b);
bool sw_url_is_loopback(const char *url);
/* For a message: without what precedes an `@`, since a user's name too may be a token. */
const char *sw_url_masked(sw_arena *arena, sw_str text);

/* URI references (RFC 3986): their parts, and their resolution against a base. */
#pragma once
#include "format/support/arena.h"

typedef struct {
    sw_str scheme, authority, path, query, fragment; /* One that is absent has no data; the path is always there. */
} sw_uri;

sw_uri sw_uri_split(sw_str text); /* Checks nothing. */
/* The target of `reference`, without its fragment. */
char *sw_uri_resolve(sw_arena *arena, const char *base, const char *reference);

/* Configurations of web servers for one registry: the server gives out the files, and runs us for the rest. */
#pragma once
#include "format/support/arena.h"
#include "format/support/error.h"

typedef struct {
    const char *server;    /* "lighttpd", "apache" or "nginx". */
    const char *directory; /* The registry, by its absolute path. */
    const char *path;      /* In the site: "/" or "/skills". */
    const char *program;   /* NULL: this one. */
    const char *socket;    /* NULL: the server's usual place. */
    size_t workers;        /* 0: one for each core. */
} web_config_options;

/* Refuses a path that the server would read as more than a path. */
SW_MUST_CHECK bool web_config_write(const web_config_options *options, sw_arena *arena, sw_buf *out, sw_error **err);

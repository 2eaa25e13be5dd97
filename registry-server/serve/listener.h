/* The socket that `serve` listens on. */
#pragma once
#include "format/support/arena.h"
#include "format/support/error.h"

/* `address` is "HOST:PORT", "[IPV6]:PORT", or a port alone for loopback; port 0 takes any free one.
 * *url is where it can be reached, and belongs to the arena. */
SW_MUST_CHECK bool listener_open(const char *address, sw_arena *arena, int *out_fd, const char **url, sw_error **err);

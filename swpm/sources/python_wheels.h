/* The wheels that a lock pins, and getting them into the cache. */
#pragma once
#include "format/support/sha256.h"
#include "swpm/state/context.h"

typedef struct {
    const char *file;
    sw_digest digest;
} sw_wheel;
typedef SW_VEC(sw_wheel) sw_wheels;

/* For a mirror: afterwards each of *out is in the cache (sw_cache_get). `pins` may be NULL. */
SW_MUST_CHECK bool sw_python_fetch(sw_context *context, const json_t *pins, sw_arena *arena, sw_wheels *out,
                                   sw_error **err);

/* Refuses a file name that is not a plain wheel's, since a lock may come from anyone. */
SW_MUST_CHECK bool sw_wheels_read(const json_t *pins, sw_arena *arena, sw_wheels *out, sw_error **err);
const char *sw_wheel_requirement(const sw_wheel *wheel, sw_arena *arena); /* "NAME==VERSION" */
/* Hashes what pip has left in `folder`, and puts it in the cache. */
SW_MUST_CHECK bool sw_wheels_keep(sw_context *context, const char *folder, sw_arena *arena, sw_wheels *out,
                                  sw_error **err);

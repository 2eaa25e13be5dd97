/* A project's environment of the packages that the system's Python lacks.
 *
 * The pins are the lock's `python` member: {"requirements": [AS WRITTEN], "wheels": [{"file", "sha256"}]}. */
#pragma once
#include "swpm/sources/python_program.h"
#include "swpm/sources/python_wheels.h"

/* Pins wheels for those of `requirements` (of all the project's skills) that Python does not already meet, and fetches
 * them into the cache. `previous`, which may be NULL, is kept when it was made for the same requirements; that starts
 * no process. *out is the caller's, and NULL when nothing needs a pin. What cannot be had is a warning. */
SW_MUST_CHECK bool sw_python_pin(sw_context *context, const sw_strings *requirements, const json_t *previous,
                                 json_t **out, sw_error **err);
/* The same with the newest versions, for an update. `previous` stands only when nothing can be fetched. */
SW_MUST_CHECK bool sw_python_pin_anew(sw_context *context, const sw_strings *requirements, const json_t *previous,
                                      json_t **out, sw_error **err);

/* Makes the environment in `prefix` hold just these pins (NULL: none), from the cache, a mirror or the index.
 * When it already does, this costs one small read. */
SW_MUST_CHECK bool sw_python_sync(sw_context *context, const char *prefix, const json_t *pins, sw_error **err);

/* The folder to put on Python's path. NULL when `prefix` has no environment that this user's swpm made. */
const char *sw_python_environment(sw_context *context, const char *prefix, sw_arena *arena);

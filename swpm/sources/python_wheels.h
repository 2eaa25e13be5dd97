/* What pinning and installing Python packages share. */
#pragma once
#include "swpm/sources/python.h"

/* Refuses a file name that is not a plain wheel's, since a lock may come from anyone. */
SW_MUST_CHECK bool sw_wheels_read(const json_t *pins, sw_arena *arena, sw_wheels *out, sw_error **err);
const char *sw_wheel_requirement(const sw_wheel *wheel, sw_arena *arena); /* "NAME==VERSION" */
/* Hashes what pip has left in `folder`, and puts it in the cache. */
SW_MUST_CHECK bool sw_wheels_keep(sw_context *context, const char *folder, sw_arena *arena, sw_wheels *out,
                                  sw_error **err);
/* Runs `python -I ARGUMENTS` in `folder`. A failure quotes its last line. `output` may be NULL. */
SW_MUST_CHECK bool sw_python_run(const sw_strings *arguments, const char *folder, sw_str input, sw_buf *output,
                                 sw_error **err);

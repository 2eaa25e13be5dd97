/* The syntax that versions and ranges share. For version.c and range.c only. */
#pragma once
#include "format/version.h"

/* Reads `1`, `1.2`, `1.x`, `*` or a whole version. *given counts the numbers before the first missing one or wildcard;
 * the rest are 0. Returns NULL, or why the text is none of these. */
const char *sw_version_scan(sw_str text, sw_version *out, size_t *given);

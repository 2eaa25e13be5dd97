/* ECMAScript regular expressions, as JSON Schema has them, on PCRE2 and within a budget. */
#pragma once
#include "format/support/arena.h"
#include "format/support/error.h"

typedef struct sw_schema_pattern sw_schema_pattern;

/* *out belongs to the arena, and threads may share it. */
SW_MUST_CHECK bool sw_schema_pattern_compile(sw_arena *arena, sw_str text, const sw_schema_pattern **out,
                                             sw_error **err);
/* Searches anywhere in `text` and adds its work to *steps, which ends above `max_steps` when it had to give up. */
bool sw_schema_pattern_matches(const sw_schema_pattern *pattern, sw_str text, size_t max_steps, size_t *steps);

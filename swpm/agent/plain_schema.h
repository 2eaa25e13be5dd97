/* A tool's JSON Schema, reduced to the plain form from which every vendor's subset is cut.
 *
 * It has no references, `allOf`, `oneOf` or `const`, no choice at its top, and property names that every vendor takes.
 * It may accept more than the original, by which arguments are still checked. */
#pragma once
#include "format/support/json.h"

/* What lies beyond these is left out. A property counts as a node, and so does its schema. */
enum { SW_PLAIN_SCHEMA_MAX_DEPTH = 16, SW_PLAIN_SCHEMA_MAX_NODES = 2000, SW_PLAIN_SCHEMA_MAX_BYTES = 128 * 1024 };

/* In a property that had to be renamed: its own name. */
#define SW_PLAIN_SCHEMA_NAME "x-swpm-name"

json_t *sw_plain_schema(const json_t *parameters); /* The caller owns it. */

/* A model's arguments as the skill declared them: under their own names, and without the nulls that stand for "left
 * out". The caller owns the result. */
json_t *sw_plain_schema_restore(const json_t *plain, const json_t *arguments);

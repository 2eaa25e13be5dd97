/* What a schema's JSON says plainly, for code that reads it without compiling it. */
#pragma once
#include "format/support/json.h"

/* What a reference such as "#/$defs/item" points at inside `root`. NULL for nothing, and for any other reference. */
json_t *sw_schema_target(const json_t *root, const char *reference);
/* One step of a JSON Pointer, or NULL. */
json_t *sw_schema_pointer_step(const json_t *value, sw_str token);

bool sw_schema_list_has(const json_t *list, const char *text);
bool sw_schema_requires(const json_t *schema, const char *property);
/* The keys of an object, in order. They point into it. */
sw_strings sw_schema_keys(sw_arena *arena, const json_t *object);
/* The type for a word that people use for one, such as `int` or `List`, or NULL. */
const char *sw_schema_type_meant(sw_str word);

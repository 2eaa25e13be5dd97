/* JSON through jansson, read strictly and written into buffers. */
#pragma once
#include "format/support/error.h"
#include "format/support/vec.h"

SW_DEFINE_AUTO(json_t, json_decref)

/* Any value. Duplicate keys and NULs are refused; a leading BOM is skipped. The caller owns *out. */
SW_MUST_CHECK bool sw_json_parse(sw_str text, json_t **out, sw_error **err);

/* `flags` are jansson's: 0 for one compact line, JSON_INDENT(2), JSON_SORT_KEYS. 0.1 is written as 0.1. */
void sw_json_write(const json_t *value, size_t flags, sw_buf *out);

const char *sw_json_text(const json_t *object, const char *key); /* NULL unless it is a string. */
sw_str sw_json_view(const json_t *string);                       /* Empty unless it is a string. */
/* A new string from any bytes: what is not UTF-8 becomes U+FFFD. sw_json_from_text(NULL) is JSON's null. */
json_t *sw_json_from_str(sw_str bytes);
json_t *sw_json_from_text(const char *text);
json_t *sw_json_from_strings(const sw_strings *strings);
void sw_json_set_text(json_t *object, const char *key, const char *text); /* NULL sets nothing. */
/* The strings of an array, or a lone string, copied into the arena. */
sw_strings sw_json_to_strings(sw_arena *arena, const json_t *value);

json_t *sw_json_own(sw_arena *arena, json_t *value); /* Passes this reference to the arena. */

json_t *sw_error_to_json(const sw_error *error); /* A new {"code","message","hint"}. */

/* YAML as people save it, read into jansson values within fixed limits. */
#pragma once
#include "format/support/json.h"

enum { SW_YAML_MAX_BYTES = 4 << 20, SW_YAML_MAX_DEPTH = 64, SW_YAML_MAX_VALUES = 200000 };

typedef struct {
    /* Top-level keys under which, at any depth, numbers stay strings as typed, so that version 1.10 is not 1.1.
     * NULL, or ends in NULL. */
    const char *const *text_keys;
    size_t lines_before; /* Added to line numbers, for YAML inside another file. */
} sw_yaml_options;

/* One document, typed by the 1.2 core schema (`no` is a string); an empty one gives JSON's null. Takes a BOM, UTF-16,
 * CRLF, aliases and `<<`. Errors have the code "bad_yaml" and start with "line N: "; they name duplicate keys and merge
 * conflict markers. `options` may be NULL. The caller owns *out. */
SW_MUST_CHECK bool sw_yaml_parse(sw_str text, const sw_yaml_options *options, json_t **out, sw_error **err);
/* The same, for a document that must be a map. An empty one gives an empty object. */
SW_MUST_CHECK bool sw_yaml_parse_map(sw_str text, const sw_yaml_options *options, json_t **out, sw_error **err);

/* Reads a boolean, or YAML 1.1's yes, no, on and off in any case. False for anything else, leaving *out alone. */
bool sw_yaml_to_bool(const json_t *value, bool *out);
/* Appends `text` as a scalar that reads back as the same string: plain where it can be, else in double quotes. */
void sw_yaml_write_string(sw_str text, sw_buf *out);
/* The line of the first merge conflict marker, or 0. */
size_t sw_find_conflict_marker(sw_str text);

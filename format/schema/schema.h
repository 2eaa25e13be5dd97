/* JSON Schema, drafts 2020-12 and 7: compiled once, then used by any number of threads. Nothing is ever fetched. */
#pragma once
#include "format/support/json.h"

enum {
    SW_SCHEMA_MAX_SUBSCHEMAS = 20000,
    SW_SCHEMA_MAX_DEPTH = 400,              /* Of subschemas inside one another, or applied through one another. */
    SW_SCHEMA_MAX_STEPS = 20 * 1000 * 1000, /* Of work, for one value. */
    SW_SCHEMA_MAX_PROBLEMS = 50,            /* Reported for one value. */
};

typedef struct sw_schema sw_schema;

typedef enum { SW_SCHEMA_DRAFT_2020_12, SW_SCHEMA_DRAFT_7 } sw_schema_draft;

typedef struct {
    sw_schema_draft draft;   /* For a schema with no `$schema`. */
    bool ignore_formats;     /* Treat `format` as a note. By default `date`, `email` and their like are enforced. */
    const json_t *documents; /* Further schemas that `$ref` may name: an object keyed by URI. */
} sw_schema_options;

/* Keeps a reference to `document`, which must not change afterwards. `options` may be NULL. The caller owns *out.
 * Fails, with the code "invalid_schema", on what cannot be applied: a broken `$ref` or `pattern`, an unknown `type`. */
SW_MUST_CHECK bool sw_schema_compile(const json_t *document, const sw_schema_options *options, sw_schema **out,
                                     sw_error **err);
void sw_schema_free(sw_schema *schema); /* Accepts NULL. */
SW_DEFINE_AUTO(sw_schema, sw_schema_free)

/* A value that breaks the schema gives an error of kind SW_INVALID_ARGUMENTS and code "invalid_arguments". It has
 * one message, which names every problem, and the same as data in its details:
 *
 *     {"problems": [{"path": "/units", "rule": "enum", "expected": "one of \"metric\", \"imperial\"",
 *                    "message": "...", "near_match": "metric"}]}
 *
 * `path` is a JSON Pointer into the value, and `near_match` is there only when something is near. */
SW_MUST_CHECK bool sw_schema_validate(const sw_schema *schema, const json_t *value, sw_error **err);

/* For `check` and `publish`: `document` must satisfy its draft's meta-schema, and compile. The error has the code
 * "invalid_schema" and lists its problems as above. */
SW_MUST_CHECK bool sw_schema_check(const json_t *document, sw_error **err);

/* Equality as JSON Schema has it: by value, so 1 equals 1.0. */
bool sw_schema_values_equal(const json_t *a, const json_t *b);

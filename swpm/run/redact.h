/* Blanks secrets in what a skill writes. This catches accidents: a skill that means to leak one can disguise it. */
#pragma once
#include "format/support/json.h"

enum { SW_REDACT_MIN_BYTES = 4 }; /* Shorter values would match everywhere. */

typedef struct {
    sw_str spelling;
    const char *name;
} sw_redaction;
typedef SW_VEC(sw_redaction) sw_redactions;

/* Adds the value as it is, on one line, and as JSON, a URL and base64 spell it. */
void sw_redactions_add(sw_redactions *redactions, const char *name, const char *value, sw_arena *arena);

/* Each puts `[secret NAME]` in its place. The first says whether it found any. */
bool sw_redact_text(const sw_redactions *redactions, sw_buf *text);
json_t *sw_redact_json(const sw_redactions *redactions, json_t *value); /* Takes a reference and returns one. */

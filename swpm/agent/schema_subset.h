/* Cuts a plain schema down to what one vendor takes. A rule that has to go is stated in the description instead. */
#pragma once
#include "format/support/json.h"

typedef enum {
    SW_SUBSET_USUAL,   /* The common keywords of JSON Schema. */
    SW_SUBSET_BASIC,   /* Types, choices and structure only: Ollama's. */
    SW_SUBSET_STRICT,  /* OpenAI's strict mode: closed objects, where an optional property is one that may be null. */
    SW_SUBSET_OPENAPI, /* Gemini's `parameters`. */
} sw_subset;

/* The caller owns the result. The last two give NULL for what they cannot say, such as an object with free keys. */
json_t *sw_schema_subset(const json_t *plain, sw_subset subset);

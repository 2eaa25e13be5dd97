/* Meaning from an OpenAI-compatible embeddings endpoint, in place of the word vectors. */
#pragma once
#include "format/search/meaning.h"
#include "swpm/state/context.h"

typedef struct {
    const char *url; /* Of the endpoint itself. NULL when none is configured. */
    const char *model, *key;
} sw_embeddings;

/* From `embeddings` in the user's configuration, else the site's. Never a project's: tasks are sent there. */
SW_MUST_CHECK bool sw_embeddings_configured(sw_context *context, sw_arena *arena, sw_embeddings *out, sw_error **err);

/* Compares the task with each text. The texts' vectors are cached, so each is sent once. */
SW_MUST_CHECK bool sw_embeddings_compare(sw_context *context, const sw_embeddings *endpoint, const char *task,
                                         const sw_strings *texts, sw_arena *arena, sw_meaning *out, sw_error **err);

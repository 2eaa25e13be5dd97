/* How values flow through a chain. What a step sees depends only on the steps before it, never on timing. */
#pragma once
#include "format/chain/chain.h"

typedef enum { SW_STEP_WAITING, SW_STEP_OK, SW_STEP_SKIPPED, SW_STEP_FAILED } sw_step_status;

typedef struct {
    sw_step_status status;
    json_t *output; /* An object, or NULL. */
    char *skip_reason;
    sw_error *error;
} sw_step_outcome;

/* `outcomes` has one entry for each step; those before `step` are final. The caller owns both results. */
json_t *sw_chain_step_arguments(const sw_chain *chain, const sw_chain_step *step, const json_t *input,
                                const sw_step_outcome *outcomes);
char *sw_chain_step_skip_reason(const sw_chain *chain, const sw_chain_step *step,
                                const sw_step_outcome *outcomes); /* NULL: it runs. */

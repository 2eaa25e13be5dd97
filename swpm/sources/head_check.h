/* Holds a head against what was seen before, and remembers it. Only the client uses it. */
#pragma once
#include "swpm/sources/registries.h"
#include "swpm/sources/registry_memory.h"

/* What a registry's heads must follow from. */
typedef struct {
    sw_context *context;
    sw_arena *arena;
    const sw_registry_config *config;
    sw_checkpoint locked;
    sw_registry_memory memory;
    bool loaded;
} sw_expectation;

/* Loads the memory, once. `presented` is the identity to go by while a registry is being added, or NULL. */
SW_MUST_CHECK bool sw_expectation_load(sw_expectation *expected, const sw_digest *presented, sw_error **err);
void sw_expectation_confirm(sw_expectation *expected, const sw_digest *presented); /* The remembered head is current. */

SW_MUST_CHECK bool sw_head_check_age(const sw_registry_config *config, const sw_registry_state *state, sw_error **err);
/* What takes no fetch: refuses a log that is shorter than one seen before, or as long and different. */
SW_MUST_CHECK bool sw_head_check_size(sw_expectation *expected, sw_reader *reader, sw_error **err);
/* Proves that the log and the revocation list have only grown, and remembers both. */
SW_MUST_CHECK bool sw_head_accept(sw_expectation *expected, sw_reader *reader, sw_error **err);

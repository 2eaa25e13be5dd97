/* Holds a chain against the skills that it will call, so that a step that cannot work is found before any runs. */
#pragma once
#include "format/chain/chain.h"

/* `skills` has an entry for each step. Fails with "invalid_chain". */
SW_MUST_CHECK bool sw_chain_fit(const sw_chain *chain, const sw_skill *const *skills, sw_error **err);
/* The JSON Schema of a chain's input: its `parameters`, else what its `host.` bindings ask for. The caller owns it. */
json_t *sw_chain_input_schema(const sw_chain *chain, const sw_skill *const *skills);

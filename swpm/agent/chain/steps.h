/* Runs the steps of a chain that has been checked, each as soon as all that it needs have ended. */
#pragma once
#include "swpm/agent/chain/flow.h"
#include "swpm/run/call.h"

enum { SW_CHAIN_MAX_PARALLEL_STEPS = 8 };

/* `call` holds the chain's input, and the options that each step's call inherits. `skills` and `outcomes` have an
 * entry for each step; a step that never started stays SW_STEP_WAITING. */
void sw_chain_steps_run(sw_runner *runner, const sw_chain *chain, const sw_skill *const *skills, const sw_call *call,
                        sw_step_outcome *outcomes);
/* True for a failure that `stop_on_error: false` does not pass over: a refusal, missing consent, a cancellation. */
bool sw_chain_error_halts(const sw_error *error);

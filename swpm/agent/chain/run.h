/* Checks and runs chains. Threads may call these side by side. */
#pragma once
#include "swpm/run/call.h"

enum { SW_CHAIN_MAX_NESTING = 8, SW_CHAIN_MAX_CALLS = 1024 /* In one run, with those of nested chains. */ };

/* Runs the chain `name`. `call` holds its input, and the options that every step inherits. The caller owns *report,
 * which is JSON's null for `check_only`. When a step has failed, the report is the "result" of the error's details. */
SW_MUST_CHECK bool sw_chain_run(sw_runner *runner, const char *name, const sw_call *call, json_t **report,
                                sw_error **err);

/* For sw_runner_new: runs a packaged chain as one tool. Its report leaves out the steps' own outputs. */
sw_chain_function sw_chain_call;

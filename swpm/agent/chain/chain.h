/* Finds, checks and runs chains. Threads may call these side by side. */
#pragma once
#include "format/chain/chain.h"
#include "swpm/run/call.h"

enum { SW_CHAIN_MAX_NESTING = 8, SW_CHAIN_MAX_CALLS = 1024 /* In one run, with those of nested chains. */ };

typedef struct {
    const char *name, *description; /* The description may be NULL. */
    const char *source;             /* The file that defines it, or a package's folder. */
    const json_t *definition;       /* NULL for a package. */
} sw_chain_entry;
typedef SW_VEC(sw_chain_entry) sw_chain_entries;

/* The winner of each name, in order of precedence. Results belong to the arena. */
SW_MUST_CHECK bool sw_chains_list(sw_project *project, sw_arena *arena, sw_chain_entries *out, sw_error **err);
/* *packaged says whether it is an installed skill's. */
SW_MUST_CHECK bool sw_chain_find(sw_project *project, const char *name, sw_arena *arena, sw_chain **out, bool *packaged,
                                 sw_error **err);

/* Runs the chain `name`. `call` holds its input, and the options that every step inherits. The caller owns *report,
 * which is JSON's null for `check_only`. When a step has failed, the report is the "result" of the error's details. */
SW_MUST_CHECK bool sw_chain_run(sw_runner *runner, const char *name, const sw_call *call, json_t **report,
                                sw_error **err);

/* For sw_runner_new: runs a packaged chain as one tool. Its report leaves out the steps' own outputs. */
sw_chain_function sw_chain_call;

/* Where chains are defined, and which one a name means. */
#pragma once
#include "format/chain/chain.h"
#include "swpm/project/project.h"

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

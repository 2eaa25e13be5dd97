/* Ranks an inventory's skills for a task, from an index that is cached until they change. */
#pragma once
#include "format/search/index.h"
#include "swpm/project/inventory.h"

typedef struct {
    sw_strings names; /* Best first. */
    sw_search_hits hits;
} sw_ranking;

/* The best `limit` (0: all that match). */
SW_MUST_CHECK bool sw_rank(sw_inventory *inventory, const char *task, size_t limit, sw_arena *arena, sw_ranking *out,
                           sw_error **err);

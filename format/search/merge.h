/* One ranking from keyword hits and measures of meaning. */
#pragma once
#include "format/search/meaning.h"

/* The best `limit` of `count` skills, whose ids run from 0. `keywords` holds all its hits. A skill that matches no
 * word and is not near in meaning is left out. */
sw_search_hits sw_search_merge(const sw_search_result *keywords, const sw_meaning *meaning, size_t count, size_t limit,
                               sw_arena *arena);

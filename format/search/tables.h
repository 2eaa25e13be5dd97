/* What writing and querying the search tables agree on. Private to this folder. */
#pragma once
#include "format/search/index.h"

struct sw_search_index {
    sw_db *db;
    struct search_scan *scan; /* The one under way, for the function that FTS5 calls. */
};

/* The columns of `search_text`. The last holds the tokens of the full name and of the name without its scope. */
enum { SEARCH_NAME, SEARCH_DESCRIPTION, SEARCH_USE_WHEN, SEARCH_EXAMPLES, SEARCH_NOT_FOR, SEARCH_WHOLE_NAME };

/* A row's id carries the skill's length in words below the caller's id, so that scoring reads no second table. */
enum { SEARCH_LENGTH_BITS = 10, SEARCH_MAX_LENGTH = (1 << SEARCH_LENGTH_BITS) - 1 };

/* One token for all the letters and digits of `text`: how a query meets a whole name. */
char *sw_search_name_token(sw_arena *arena, sw_str text);

/* Keyword search over skills, in FTS5 tables named `search_*` inside the caller's database.
 *
 * The registry keeps them in its file, `swpm find` in the cache, and a search of static files in `:memory:`. */
#pragma once
#include "format/support/error.h"
#include "format/support/vec.h"
#include <sqlite3.h>

enum {
    SW_SEARCH_VERSION = 1,            /* Tables that another version wrote must be made again. */
    SW_SEARCH_MAX_FIELD_WORDS = 1000, /* Further words of a field, or of a query, are passed over. */
    SW_SEARCH_MAX_QUERY_WORDS = 200,
};

/* Plain text. All but the name may be NULL. */
typedef struct {
    const char *name; /* `[scope/]name` */
    const char *description;
    const char *use_when;
    const char *examples; /* And whatever else should count for less: a title, tags. */
    const char *not_for;  /* Counts against. */
} sw_search_document;

typedef struct {
    int64_t id;
    double score; /* Above 0. Comparable within one query only. */
} sw_search_hit;

typedef struct {
    const char *text; /* What was typed; it has no operators. */
    size_t limit;     /* The most hits wanted; 0 means all. */
    /* Optional: a filter, asked once for each match. Keep it cheap. */
    bool (*accept)(void *user, int64_t id);
    /* Optional: true for a word that is known to be spelled right, which is then never corrected. */
    bool (*is_spelled_right)(void *user, const char *word);
    void *user;
} sw_search_query;

typedef struct {
    SW_VEC(sw_search_hit) hits; /* Best first, then by id. */
    size_t total;               /* How many were accepted, whatever the limit. */
    const char *corrected;      /* The query as it was understood, when a misspelling was mended; else NULL. */
} sw_search_result;

typedef struct sw_search_index sw_search_index;

/* Makes the tables, if they are missing. */
SW_MUST_CHECK bool sw_search_index_create(sqlite3 *db, sw_error **err);
/* Borrows `db`, which may be read-only, and must be freed before it is closed. Transactions are the caller's. */
SW_MUST_CHECK bool sw_search_index_open(sqlite3 *db, sw_search_index **out, sw_error **err);
void sw_search_index_free(sw_search_index *index);
SW_DEFINE_AUTO(sw_search_index, sw_search_index_free)

/* `id` is the caller's, from 0 and dense (a rowid): a query keeps an array as long as the largest. Replaces. */
SW_MUST_CHECK bool sw_search_index_put(sw_search_index *index, int64_t id, const sw_search_document *document,
                                       sw_error **err);
SW_MUST_CHECK bool sw_search_index_remove(sw_search_index *index, int64_t id, sw_error **err);

/* Skills that match any word, as it is, inflected, as a prefix or misspelt. A query that is a skill's name puts that
 * skill first. A query with no words matches nothing. The result belongs to the arena. */
SW_MUST_CHECK bool sw_search_index_query(sw_search_index *index, const sw_search_query *query, sw_arena *arena,
                                         sw_search_result *out, sw_error **err);

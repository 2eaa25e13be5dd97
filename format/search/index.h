/* Keyword search over skills, in FTS5 tables named `search_*` inside the caller's database.
 *
 * The registry keeps them in its file, `swpm find` in the cache, and a search of static files in `:memory:`. */
#pragma once
#include "format/skill.h"
#include "format/support/sqlite.h"
#include "format/support/vec.h"

enum {
    SW_SEARCH_VERSION = 1,            /* Tables that another version wrote must be made again. */
    SW_SEARCH_MAX_FIELD_WORDS = 1000, /* Further words of a field, or of a query, are passed over. */
    SW_SEARCH_MAX_QUERY_WORDS = 200,
};

/* Plain text. All but the name may be NULL. */
typedef struct {
    const char *name;       /* `[scope/]name` */
    const char *name_parts; /* Further words that count as the name does. */
    const char *description;
    const char *use_when;
    const char *examples; /* And whatever else should count for less: a title, tags. */
    const char *not_for;  /* Counts against. */
} sw_search_document;

sw_search_document sw_search_document_of(sw_arena *arena, const sw_skill *skill);

typedef struct {
    int64_t id;
    double score; /* Comparable within one query only. */
    bool named;   /* The query is its name. */
} sw_search_hit;
typedef SW_VEC(sw_search_hit) sw_search_hits;

typedef struct {
    const char *text; /* What was typed; it has no operators. */
    size_t limit;     /* The most hits wanted; 0 means all. */
    bool unsorted;    /* All hits, in no order: for a caller that ranks them anew. */
    /* Optional: a filter, asked once for each match. Keep it cheap. */
    bool (*accept)(void *user, int64_t id);
    /* Optional, a dictionary: how much a word says, 1 being usual. 0 for a word that it lacks, and only those are
     * corrected. */
    double (*weigh)(void *user, const char *word);
    void *user;
} sw_search_query;

typedef struct {
    sw_search_hits hits;    /* Best first, then by id. */
    sw_search_hits opposed; /* Those whose `not_for` outweighs the rest, with scores below 0, in no order. */
    size_t total;           /* How many were accepted, whatever the limit. */
    const char *corrected;  /* The query as it was understood, when a misspelling was mended; else NULL. */
} sw_search_result;

typedef struct sw_search_index sw_search_index;

/* Makes the tables, if they are missing. */
SW_MUST_CHECK bool sw_search_index_create(sw_db *db, sw_error **err);
/* Borrows `db`, and must be freed before it is closed. Transactions are the caller's. */
SW_MUST_CHECK bool sw_search_index_open(sw_db *db, sw_search_index **out, sw_error **err);
void sw_search_index_free(sw_search_index *index);
SW_DEFINE_AUTO(sw_search_index, sw_search_index_free)

/* `id` is the caller's, from 0 and dense (a rowid): a query keeps an array as long as the largest. Replaces. */
SW_MUST_CHECK bool sw_search_index_put(sw_search_index *index, int64_t id, const sw_search_document *document,
                                       sw_error **err);
/* Into empty tables, with their positions as ids: the same as putting each, in less time. */
SW_MUST_CHECK bool sw_search_index_fill(sw_search_index *index, const sw_search_document *documents, size_t count,
                                        sw_error **err);
SW_MUST_CHECK bool sw_search_index_remove(sw_search_index *index, int64_t id, sw_error **err);

/* Skills that match any word, as it is, inflected, as a prefix or misspelt. A query that is a skill's name puts that
 * skill first. A query with no words matches nothing. The result belongs to the arena. */
SW_MUST_CHECK bool sw_search_index_query(sw_search_index *index, const sw_search_query *query, sw_arena *arena,
                                         sw_search_result *out, sw_error **err);

/* The distinct words that a query is searched by: fillers count only when it has no others. */
sw_strings sw_search_query_words(sw_arena *arena, const char *text);
/* How much a word tells skills apart, when `with_word` of them have it: BM25's inverse document frequency. */
double sw_search_rarity(double skills, double with_word);

/* Keeps the best `limit` (0: all) of many hits without sorting them all: offer each, then finish. */
typedef struct {
    sw_arena *arena;
    size_t limit;
    sw_search_hits hits;
    bool cut; /* `hits` starts with the `limit` best of an earlier moment, in order. */
} sw_search_podium;
void sw_search_podium_offer(sw_search_podium *podium, sw_search_hit hit);
sw_search_hits sw_search_podium_finish(sw_search_podium *podium);

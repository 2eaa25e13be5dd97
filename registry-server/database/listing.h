/* Lists of skills: searched, filtered, ordered and cut into pages. Results belong to the arena. */
#pragma once
#include "registry-server/database/records.h"

typedef enum { LISTING_BY_RELEVANCE, LISTING_BY_NAME, LISTING_NEWEST_FIRST } listing_order;

typedef struct {
    const char *facet, *value;
} listing_filter;

typedef struct {
    const char *words;              /* NULL lists every skill. */
    SW_VEC(listing_filter) filters; /* All must hold. */
    listing_order order;            /* Without words, relevance is by name. */
    database_window window;
} listing_query;

typedef struct {
    const sw_entry *release;
    const char *kind, *description;
    unsigned access;                  /* For label_access_names. */
    const char *title, *icon, *color; /* From its card; each may be NULL. */
} listed_skill;

typedef struct {
    SW_VEC(listed_skill) skills;
    size_t total;          /* Whatever the window. */
    const char *corrected; /* The words as they were understood, when a misspelling was mended. */
} listing;

SW_MUST_CHECK bool listing_find(database *self, const listing_query *query, sw_arena *arena, listing *out,
                                sw_error **err);

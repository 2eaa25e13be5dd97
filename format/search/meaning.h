/* How near a query's meaning is to each skill's, by word vectors. */
#pragma once
#include "format/search/index.h"
#include "format/search/vectors.h"

/* Appends what sw_meaning_score needs to know of these skills: bytes for a cache on this machine. */
void sw_meaning_build(const sw_vectors *table, const sw_search_document *documents, size_t count, sw_buf *out);

/* The arrays have a value for each skill, and are NULL when the table knows no word of the query. */
typedef struct {
    float *topic;    /* The cosine of the query's mean vector with the skill's. */
    float *likeness; /* Summed over pairs of words, where only close pairs count for much. */
    float weight;    /* Of each array beside the keywords: the share of the query that the table knows. */
} sw_meaning;

/* False when `built`, which is aligned for a uint32_t, is not what sw_meaning_build made of this table and count. */
SW_MUST_CHECK bool sw_meaning_score(const sw_vectors *table, sw_str built, size_t count, const char *query,
                                    sw_arena *arena, sw_meaning *out);

/* The table of word vectors, which docs/formats/word-vectors.md describes. */
#pragma once
#include "format/support/arena.h"
#include "format/support/error.h"

enum { SW_VECTOR_DIMENSIONS = 96, SW_VECTOR_SCALE = 256, SW_VECTORS_MAX_WORDS = 1 << 16 };

/* Views of the table's bytes. A zeroed one knows no words. */
typedef struct {
    size_t count;
    const unsigned char *offsets, *weights;
    const int8_t *vectors;
    sw_str spellings;
} sw_vectors;

/* Borrows `bytes`, and reads only their ends. */
SW_MUST_CHECK bool sw_vectors_parse(sw_str bytes, sw_vectors *out, sw_error **err);

bool sw_vectors_find(const sw_vectors *table, const char *word, size_t *row);
/* How much the word says: about 1 for a rare one, and near 0 for the commonest. */
float sw_vectors_weight(const sw_vectors *table, size_t row);

/* The words that were run together in a name: "weather report" for `my-weatherreport`. */
char *sw_vectors_unjoin(const sw_vectors *table, const char *text, sw_arena *arena);

/* SW_VECTOR_DIMENSIONS numbers, of length SW_VECTOR_SCALE. */
static inline const int8_t *sw_vectors_at(const sw_vectors *table, size_t row)
{
    return table->vectors + row * SW_VECTOR_DIMENSIONS;
}

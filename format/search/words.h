/* Cuts text into the words that searches compare. */
#pragma once
#include "format/support/vec.h"

enum { SW_WORD_MAX_BYTES = 64 }; /* A longer word is cut. */

typedef enum {
    SW_WORDS_OF_DOCUMENT, /* Gives every form that someone might look for. */
    SW_WORDS_OF_QUERY,
} sw_words_mode;

/* At most `max_words` words, in order, without case or accents. `camelCase` gives its parts and the whole. Chinese,
 * Japanese, Korean and Thai, which do not space their words, give each pair of neighbouring characters; a document
 * gives the single characters too. Bytes that are not UTF-8 separate words. */
sw_strings sw_words_split(sw_arena *arena, sw_str text, sw_words_mode mode, size_t max_words);

/* An English word that says nothing about the subject, such as "the" or "would". */
bool sw_word_is_filler(const char *word);

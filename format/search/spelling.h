/* The words that skills use, unstemmed, and which of them someone may have meant. Private to this folder. */
#pragma once
#include "format/support/sqlite.h"
#include "format/support/vec.h"

SW_MUST_CHECK bool sw_spelling_learn(sw_db *db, const char *word, sw_error **err);

/* Each appends a bounded number of words to *out: longer ones that start so, or the nearest ones. */
SW_MUST_CHECK bool sw_spelling_complete(sw_db *db, const char *prefix, sw_arena *arena, sw_strings *out,
                                        sw_error **err);
SW_MUST_CHECK bool sw_spelling_correct(sw_db *db, const char *word, sw_arena *arena, sw_strings *out, sw_error **err);

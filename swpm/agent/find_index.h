/* What `find` searches: an SQLite database that is built in memory, and cached as one file that is only ever mapped. */
#pragma once
#include "format/search/meaning.h"
#include "format/skill.h"

typedef struct sw_find_index sw_find_index; /* It lives in the arena that it was made in. */
typedef SW_VEC(const sw_skill *) sw_skill_list;

/* Skills get the ids of their places in the list. `stamp` identifies all that the index was made from. */
SW_MUST_CHECK bool sw_find_index_build(const sw_skill_list *skills, const sw_vectors *vectors, const sw_digest *stamp,
                                       sw_arena *arena, sw_find_index **out, sw_error **err);
bool sw_find_index_save(sw_find_index *index, const char *path, sw_error **err);
/* NULL when the file is missing, damaged, or has another stamp. */
sw_find_index *sw_find_index_load(const char *path, const sw_vectors *vectors, const sw_digest *stamp, sw_arena *arena);

/* By id: each skill's name and description in one text, for an embeddings model. */
SW_MUST_CHECK bool sw_find_index_texts(sw_find_index *index, sw_strings *out, sw_error **err);

/* The names of the best `limit` skills, and their hits. `meaning` may be NULL, and then comes from the word vectors. */
SW_MUST_CHECK bool sw_find_index_rank(sw_find_index *index, const char *task, const sw_meaning *meaning, size_t limit,
                                      sw_strings *names, sw_search_hits *hits, sw_error **err);

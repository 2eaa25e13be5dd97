/* Finds the copies whose fingerprints hold, on other threads while the caller goes on. Most of a no-op install. */
#pragma once
#include "swpm/project/prefix.h"

typedef struct sw_untouched sw_untouched;

/* Borrows the prefix, which must not change, and its project. */
sw_untouched *sw_untouched_start(const sw_prefix *prefix);
void sw_untouched_free(sw_untouched *search); /* Accepts NULL, and one that has not finished. */
void sw_untouched_finish(sw_untouched *search);
/* Once it has finished, on any thread: a flag for each copy of one of the prefix's records. */
const bool *sw_untouched_copies(const sw_untouched *search, const sw_record *record);

/* Keeps a new name from passing for someone else's. */
#pragma once
#include "registry-server/store/store.h"

/* With the lock. Refuses ("look_alike") an entry, on top of the reader's head, that founds a name or scope which is one
 * edit away from another owner's, or differs from it only in hyphens and in letters that are easily confused. */
SW_MUST_CHECK bool store_names_check(store *registry, sw_reader *reader, const sw_entries *entries, sw_error **err);
/* Deletes the table of names, which is made again from the log when it is next needed. */
SW_MUST_CHECK bool store_names_forget(store *registry, sw_error **err);

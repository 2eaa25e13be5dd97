/* Keeps a new name from passing for someone else's. */
#pragma once
#include "keys/registry/writer.h"
#include "registry-server/store/store.h"

/* The table of names, which stays open from one check to the next: opening it costs more than a check does. */
typedef struct store_names store_names;
store_names *store_names_new(void);
void store_names_free(void *table);

/* With the lock. Refuses ("look_alike") an entry, on top of the writer's old head, that founds a name or scope which is
 * one edit away from another owner's, or differs from it only in hyphens and in letters that are easily confused. */
SW_MUST_CHECK bool store_names_check(store_names *table, store *registry, sw_writer *writer, const sw_entries *entries,
                                     sw_error **err);
/* Deletes the table of names, which is made again from the log when it is next needed. */
SW_MUST_CHECK bool store_names_forget(store *registry, sw_error **err);

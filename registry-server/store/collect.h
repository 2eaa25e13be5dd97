/* Removing the files that no head needs any longer, once no client can still be on its way to them. */
#pragma once
#include "registry-server/store/store.h"

enum { STORE_GRACE_SECONDS = 5 * 60 };

/* Starts these files' grace period. */
void store_mark_superseded(const store *registry, const sw_strings *paths);
/* With the lock. Adds how many files went to *removed. */
SW_MUST_CHECK bool store_collect(store *registry, int64_t grace_seconds, size_t *removed, sw_error **err);
/* With the lock: the same, at most once a minute. */
bool store_collect_if_due(store *registry, sw_error **err);
/* With the lock: removes half-written files that a crash left where collection does not look. It lists every package.
 */
SW_MUST_CHECK bool store_remove_leftovers(store *registry, size_t *removed, sw_error **err);

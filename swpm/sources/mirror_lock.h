/* What a mirror must carry for a project to be restored from it. */
#pragma once
#include "format/lock.h"
#include "swpm/sources/mirror.h"

/* Adds the lock's releases from `source` to *options, and its git skills and wheels, which it fetches where the cache
 * lacks them. A source with no identity is given that of the lock's only registry. */
SW_MUST_CHECK bool sw_mirror_add_lock(sw_context *context, const sw_lock *lock, sw_registry_config *source,
                                      sw_arena *arena, sw_mirror_options *options, sw_error **err);

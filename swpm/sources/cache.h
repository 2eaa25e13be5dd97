/* The cache: files named by the SHA-256 of their bytes, and checked against that name whenever they are read.
 *
 * So nothing is synced or locked: a file that a crash has cut short is only a miss. Threads may share a cache. */
#pragma once
#include "swpm/sources/body.h"
#include "swpm/state/context.h"

typedef struct sw_cache sw_cache;

sw_cache *sw_cache_new(sw_context *context); /* Touches no file. */
void sw_cache_free(sw_cache *cache);
SW_DEFINE_AUTO(sw_cache, sw_cache_free)

/* False on a miss. A damaged entry is removed. */
SW_MUST_CHECK bool sw_cache_get(sw_cache *cache, const sw_digest *digest, sw_body *out);
/* The same in its two steps, for a caller that has other work to do beside the second. */
SW_MUST_CHECK bool sw_cache_peek(sw_cache *cache, const sw_digest *digest, sw_body *out);
SW_MUST_CHECK bool sw_cache_confirm(sw_cache *cache, const sw_digest *digest, const sw_body *body);
bool sw_cache_has(sw_cache *cache, const sw_digest *digest); /* Without reading or checking it. */
/* The caller has checked that `body` has this digest. A cache that cannot be written is a warning, given once. */
void sw_cache_put(sw_cache *cache, const sw_digest *digest, sw_body *body);
/* Where large downloads wait: beside the entries, so that keeping one is a rename. */
const char *sw_cache_spool_dir(sw_cache *cache);

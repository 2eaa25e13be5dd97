/* From a draft to a signed package. */
#pragma once
#include "swpm/author/draft.h"

/* Settles the version, refuses what must not be published (private keys, `.env` files, unsafe paths, broken schemas),
 * warns of the rest through the context, and signs. A draft of a git tree is filled in by hand.
 * `package` is as for sw_release_create. Safe on several threads. */
SW_MUST_CHECK bool sw_draft_build(sw_context *context, sw_draft *draft, const char *version, const sw_secret_key *key,
                                  sw_arena *arena, sw_buf *package, sw_release *out, sw_error **err);

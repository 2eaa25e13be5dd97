/* The audit of a whole log. */
#pragma once
#include "keys/registry/reader.h"

/* Applies every entry again, checking its signature and its signer's right, and visits it (`visit` may be NULL).
 * Refuses a head whose index ("index_mismatch") or revocation list ("hidden_revocation") is not what follows. */
SW_MUST_CHECK bool sw_registry_replay(sw_reader *reader, sw_entry_visit *visit, void *user, sw_error **err);

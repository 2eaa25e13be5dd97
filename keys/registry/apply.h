/* The one judge of what may enter a log. The registry, a publisher who is about to ask, and an auditor who replays the
 * log all call it, and get the same answer from the same log. */
#pragma once
#include "format/support/clock.h"
#include "keys/registry/ledger.h"

/* A request is void unless it is logged this close to when it was signed. */
enum { SW_REQUEST_LIFETIME_SECONDS = SW_HOUR };

/* Judges `text`, which must outlast the ledger, as the next entry, and adds it. A refusal leaves the ledger as it was.
 * Codes: "bad_entry", "conflict", "bad_signature", "expired", "not_allowed", "not_owner", "key_retired",
 * "version_exists", "not_found", "last_owner", "too_many_owners", and "no_change" for what is so already. */
SW_MUST_CHECK bool sw_ledger_apply(sw_ledger *ledger, sw_str text, const sw_entry **out, sw_error **err);
/* Signs the request for `draft` that follows what the ledger holds, and applies it as logged at `now`. */
SW_MUST_CHECK bool sw_ledger_apply_draft(sw_ledger *ledger, const sw_entry *draft, const sw_secret_key *key,
                                         int64_t now, const sw_entry **out, sw_error **err);

/* The ledger: what follows from a log, which is its index and its revocation list. It starts from a head and loads
 * only the histories that are asked for. Nothing here writes a file or reads a clock. */
#pragma once
#include "keys/registry/head.h"
#include "keys/registry/history.h"
#include "keys/registry/trie.h"

/* A history lies in the index in pages, each under a group of its own, so that no shard grows with one name. */
enum { SW_HISTORY_PAGE_ENTRIES = 128 };

typedef struct {
    sw_authority authority; /* Its revocations are NULL until the first load. */
    sw_fetcher *fetcher;
    sw_file_ref revoked; /* As the head had it. */
    sw_trie *index;
    uint64_t size; /* Of the log. */
    sw_map histories, releases;
} sw_ledger;

/* Borrows `roots` and `fetcher`, and lives in the fetcher's arena. */
SW_MUST_CHECK bool sw_ledger_open(const sw_head *head, const sw_root_chain *roots, sw_fetcher *fetcher, sw_ledger **out,
                                  sw_error **err);

/* Loads the revocation list and these subjects' histories, with their scopes', in as few batches as it can. */
SW_MUST_CHECK bool sw_ledger_load(sw_ledger *ledger, const char *const *subjects, size_t count, sw_error **err);
/* Never gives NULL: an unknown subject has an empty history. */
SW_MUST_CHECK bool sw_ledger_history(sw_ledger *ledger, const char *subject, sw_history **out, sw_error **err);
/* The entry that published a version, or NULL. The name must be loaded. */
const sw_entry *sw_ledger_find_release(const sw_ledger *ledger, const char *name, const char *version);

/* Adds the next entry of the log, which must outlast the ledger, to its loaded history. It judges nothing: that is for
 * keys/registry/apply.h. */
SW_MUST_CHECK bool sw_ledger_append(sw_ledger *ledger, sw_history *history, const sw_entry *entry, sw_error **err);

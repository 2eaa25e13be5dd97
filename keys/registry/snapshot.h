/* What a reader is made of, for the rest of keys/registry/ and for the registry's own store. */
#pragma once
#include "keys/log/log_view.h"
#include "keys/registry/ledger.h"
#include "keys/registry/reader.h"

#define SW_PREVIEW_MAX_BYTES (512 * SW_KIB)

struct sw_reader {
    sw_arena *arena;
    sw_fetcher fetcher;
    sw_root_chain roots;
    sw_head head;
    sw_registry_state state;
    sw_ledger *ledger; /* Never added to: whoever applies entries opens another over the same fetcher. */
    sw_log_view *log;
    sw_str proof_trailer; /* Empty until a proof is written. */
};

/* Appends the preview: the files that `head` names at the top of its index, then its revocation list. It is empty for
 * a registry that has outgrown it. */
SW_MUST_CHECK bool sw_preview_write(const sw_head *head, sw_fetcher *fetcher, sw_buf *out, sw_error **err);
/* Offers the parts of a preview to the fetcher, which drops those of another head. */
SW_MUST_CHECK bool sw_preview_offer(const sw_head *head, sw_fetcher *fetcher, sw_str preview, sw_error **err);

/* Visits the log's bundles from the one that holds position `from`. Each lasts for its call. */
typedef struct {
    sw_tile tile;
    sw_str bytes;
    sw_str entries[SW_TILE_WIDTH];
    sw_fetcher *fetcher; /* Holds the tiles above a checked bundle. */
} sw_bundle;
typedef bool sw_bundle_visit(void *user, const sw_bundle *bundle, sw_error **err);
typedef struct {
    uint64_t from;
    bool checked; /* Prove each bundle's entries to be the log's, which takes its tiles. */
    sw_bundle_visit *visit;
    void *user;
} sw_bundle_walk;
SW_MUST_CHECK bool sw_reader_each_bundle(sw_reader *reader, const sw_bundle_walk *walk, sw_error **err);

/* One claim of sw_reader_prove, fetching any tile that it lacks by itself. */
SW_MUST_CHECK bool sw_reader_prove_entry(sw_reader *reader, const sw_entry *entry, sw_error **err);

/* For sw_log_view_new. `user` is a fetcher. */
bool sw_fetcher_get_tile(void *user, sw_tile tile, sw_str *out, sw_error **err);

/* The head-last writer: entries are applied in memory, and then every file that they change is put, the head last. */
#pragma once
#include "keys/registry/apply.h"
#include "keys/registry/reader.h"

enum { SW_ABOUT_MAX_DESCRIPTION = 1024, SW_ABOUT_MAX_TAGS = 16, SW_ABOUT_MAX_TAG = 64 }; /* Characters and counts. */

typedef struct sw_writer sw_writer;

/* Each lives as long as the reader. The first goes on from the reader's head. The second starts from an empty log, to
 * make a registry's derived files again. */
SW_MUST_CHECK bool sw_writer_open(sw_reader *reader, sw_writer **out, sw_error **err);
SW_MUST_CHECK bool sw_writer_open_empty(sw_reader *reader, sw_writer **out, sw_error **err);

sw_reader *sw_writer_reader(const sw_writer *writer);
/* As sw_reader_each_entry, without fetching and checking again the newest entries, which the writer holds. Not for a
 * writer that started empty. */
SW_MUST_CHECK bool sw_writer_each_old_entry(const sw_writer *writer, uint64_t from, sw_entry_visit *visit, void *user,
                                            sw_error **err);

/* To look into. Entries go in through the two functions below, which copy what they keep. */
sw_ledger *sw_writer_ledger(sw_writer *writer);
SW_MUST_CHECK bool sw_writer_apply(sw_writer *writer, sw_str text, const sw_entry **out, sw_error **err);
SW_MUST_CHECK bool sw_writer_apply_draft(sw_writer *writer, const sw_entry *draft, const sw_secret_key *key,
                                         int64_t now, const sw_entry **out, sw_error **err);
sw_digest sw_writer_log_root(const sw_writer *writer);

/* A release's row of the catalog, as one line of JSON. */
sw_str sw_catalog_about(sw_arena *arena, const sw_skill *skill);
/* Takes that row for the release's name, unless a later release has it. */
SW_MUST_CHECK bool sw_writer_describe(sw_writer *writer, const sw_entry *release, sw_str about, sw_error **err);

typedef struct {
    const sw_root_chain *roots; /* The reader's, or one that has grown from it. */
    const sw_secret_key *online_key;
    int64_t now;
    sw_registry_put *put;
    /* Optional: called before the head is signed. Until then `put` may hold files back. */
    bool (*flush)(void *user, sw_error **err);
    void *user;
} sw_commit_options;

typedef struct {
    sw_str head;
    sw_strings superseded; /* Paths that the old head needed. */
} sw_commit_result;

/* Call it once. The fetch callback must see what has been put and flushed. */
SW_MUST_CHECK bool sw_writer_commit(sw_writer *writer, const sw_commit_options *options, sw_commit_result *out,
                                    sw_error **err);

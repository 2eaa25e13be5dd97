/* Changing a registry: sync the journal, write the files, write the head. After a crash, always roll forward. */
#pragma once
#include "keys/registry/writer.h"
#include "registry-server/store/journal.h"

/* Entries on top of one head. Until it is committed, nothing on disk has changed. */
typedef struct {
    store *registry;
    sw_reader *reader;
    sw_writer *writer;
    journal_items items;
} store_change;

/* The public head, unchecked and at little cost. False when there may be a recovery to do. */
bool store_peek_level(store *registry, sw_head *out);
/* A reader of the public head. It takes the lock, and keeps it, only if there is a recovery to do first. */
SW_MUST_CHECK bool store_read_level(store *registry, sw_reader **out, sw_error **err);
SW_MUST_CHECK bool store_change_begin(store *registry, store_change *out, sw_error **err); /* Likewise. */
/* With the lock: true unless someone has committed, or begun to, since the change began. */
bool store_change_is_current(const store_change *change);

/* Notes an entry that the change's writer has applied. `about` and `package` are empty unless it is a release. */
SW_MUST_CHECK bool store_change_record(store_change *change, const sw_entry *entry, sw_str about, sw_str package,
                                       sw_error **err);
/* With the lock, for a change that is current. One with no entries signs the head again. */
SW_MUST_CHECK bool store_change_commit(store_change *change, sw_error **err);

/* With the lock: brings the public files level with the journal and the newest root, under a new head. */
SW_MUST_CHECK bool store_recover(store *registry, sw_error **err);
/* The same, from a change whose writer has got as far as the journal's base or further, through any `put`. */
SW_MUST_CHECK bool store_roll_forward(store_change *change, const journal *pending, sw_registry_put *put, void *user,
                                      sw_error **err);
/* With the lock: syncs the public files, and empties the journal. */
SW_MUST_CHECK bool store_settle(store *registry, sw_error **err);

/* The journal: a head whose files are known to be on disk, and all that has been accepted since. Appending to it is a
 * commit's one sync, and its point of no return: the public files can always be made again from it.
 * The caller holds the lock. */
#pragma once
#include "registry-server/store/store.h"

typedef struct {
    uint64_t position;
    sw_str entry;
    sw_str about;   /* A release's row of the catalog. */
    sw_str package; /* Empty for one that was synced in its own file. */
} journal_item;
typedef SW_VEC(journal_item) journal_items;

typedef struct {
    sw_str base_head; /* Empty when there is no journal, or none that can be read. */
    journal_items items;
} journal;

/* Replaces the journal with an empty one. */
SW_MUST_CHECK bool journal_start(store *registry, sw_str base_head, sw_error **err);
/* A record that is on its way to the disk. A zeroed one is none. */
typedef struct {
    int fd;
    uint64_t length;
} journal_unsynced;
/* All of the items survive a crash, or none. After success journal_sync must follow, before any public file changes. */
SW_MUST_CHECK bool journal_append(store *registry, const journal_items *items, journal_unsynced *out, sw_error **err);
/* Waits for the record, or takes it back. Either way it leaves none. */
SW_MUST_CHECK bool journal_sync(store *registry, journal_unsynced *record, sw_error **err);
/* Cuts off an append that a crash tore, and syncs the rest, which the one who wrote it may not have lived to do. */
SW_MUST_CHECK bool journal_load(store *registry, journal *out, sw_error **err);
SW_MUST_CHECK bool journal_read_base(store *registry, sw_str *out, sw_error **err); /* Without reading it all. */
/* True when the journal reaches `end`, and nothing has been written after it. */
bool journal_ends_at(const store *registry, uint64_t end);

/* Borrows `bytes`, and sets *whole to how many of them are sound. Fails only for a newer format. */
SW_MUST_CHECK bool journal_parse(sw_str bytes, sw_arena *arena, journal *out, size_t *whole, sw_error **err);

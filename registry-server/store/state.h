/* The state file: a note that the public files were level with the journal, as of this run of the machine. It is never
 * synced. Whenever it does not match, because of a crash, a restart or a restored backup, the store recovers. */
#pragma once
#include "registry-server/store/store.h"

/* `head` is the public head's bytes. */
bool store_state_is_level(store *registry, sw_str head);
SW_MUST_CHECK bool store_state_set_level(store *registry, sw_str head, sw_error **err);
SW_MUST_CHECK bool store_state_clear(store *registry, sw_error **err);
/* False when the machine may have lost unsynced writes since the note was made. */
bool store_state_is_of_this_boot(store *registry);

/* What takes the root key: founding a registry, replacing its keys, and starting a new epoch. */
#pragma once
#include "registry-server/store/store.h"

/* `directory` must be empty or missing. The store that it gives holds the lock. */
SW_MUST_CHECK bool store_found(const char *directory, sw_arena *arena, store **out, sw_error **err);

typedef enum { STORE_NEW_ONLINE_KEY, STORE_NEW_ROOT_KEY, STORE_NEW_EPOCH } store_root_change;

/* Adds a root and signs a head under it. `root_key` is NULL for the one in the private folder. It needs neither the
 * old online key nor the journal, so it also serves when those are lost. A new root key is kept under
 * `passphrase`, unless that is NULL. */
SW_MUST_CHECK bool store_add_root(store *registry, store_root_change change, const sw_secret_key *root_key,
                                  const char *passphrase, sw_error **err);

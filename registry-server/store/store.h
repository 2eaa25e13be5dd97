/* A registry on disk: its public folder, its private one, and the lock under which either changes. */
#pragma once
#include "format/support/file.h"
#include "keys/registry/private_folder.h"
#include "keys/registry/reader.h"
#include "keys/registry/root.h"

#define STORE_UPLOADS_FOLDER "uploads" /* In the public folder, so that a package gets to its place by a rename. */

typedef struct {
    sw_arena *arena;
    const char *directory, *private_path;
    int public_fd;
    int private_fd;         /* -1 without one. */
    int lock_fd;            /* -1 until store_lock. */
    bool is_mirror;         /* Its private folder, if it has one, holds only what serves the catalog. */
    uint64_t journal_end;   /* Where its last record ends. Known once it is level, or has been read or started. */
    const char *boot_lines; /* Of the state file. NULL until they are needed. */
} store;

/* It lives in the arena, and holds the lock until that is freed. Run as root, the process becomes the owner of the
 * private folder, so that it leaves no file that the web server's user cannot replace. */
SW_MUST_CHECK bool store_open(const char *directory, sw_arena *arena, store **out, sw_error **err);
/* Fails with the code "read_only". */
SW_MUST_CHECK bool store_check_writable(const store *registry, sw_error **err);
SW_MUST_CHECK bool store_lock(store *registry, sw_error **err); /* Waits. Does nothing when it is held. */
/* Locks what may be a mirror or an empty folder, to make a registry of it. */
SW_MUST_CHECK bool store_take_charge(store *registry, sw_error **err);
void store_unlock(store *registry);
/* A registry made inside a git work tree must not have its secret keys committed along with it. */
SW_MUST_CHECK bool store_hide_from_git(const store *registry, sw_error **err);

/* A reader of `head`, or of the public head when that is empty. It lives in the store's arena. */
SW_MUST_CHECK bool store_read(store *registry, sw_str head, sw_reader **out, sw_error **err);
/* Every root in the public folder: perhaps one more than the head has caught up with. */
SW_MUST_CHECK bool store_read_roots(store *registry, sw_root_chain *out, sw_error **err);
/* Writes a public file under a temporary name. The caller releases `file`, also after a failure. */
SW_MUST_CHECK bool store_stage(const store *registry, const char *path, sw_str bytes, sw_staged_file *file,
                               sw_error **err);
/* A sw_registry_put. `user` is the store. */
bool store_put(void *user, const char *path, sw_str bytes, sw_error **err);

/* Secret keys are files `ROLE-ID.key` in the private folder: a new one never overwrites the one in use. */
#define STORE_ROOT_ROLE "root"
#define STORE_ONLINE_ROLE "online"
char *store_key_path(const store *registry, const char *role, const sw_public_key *key);
/* Both keys live in the store's arena. `passphrase` is NULL for none. */
SW_MUST_CHECK bool store_load_key(store *registry, const char *role, const sw_public_key *key,
                                  const sw_secret_key **out, sw_error **err);
SW_MUST_CHECK bool store_make_key(store *registry, const char *role, const char *passphrase, const sw_secret_key **out,
                                  sw_error **err);

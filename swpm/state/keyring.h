/* The user's signing keys: minisign files in the data folder, one of which signs by default. */
#pragma once
#include "keys/key.h"
#include "swpm/state/context.h"

typedef struct {
    const char *name;
    const char *secret_path, *public_path;
    const char *successor; /* The key that it was rotated to, or NULL. */
    sw_public_key key;
    bool is_default, encrypted;
} sw_keyring_entry;
typedef SW_VEC(sw_keyring_entry) sw_keyring_entries;

SW_MUST_CHECK bool sw_keyring_list(sw_context *context, sw_arena *arena, sw_keyring_entries *out, sw_error **err);
/* `name` NULL gives the default. A missing key is an error with the code "no_key". */
SW_MUST_CHECK bool sw_keyring_find(sw_context *context, const char *name, sw_arena *arena, sw_keyring_entry *out,
                                   sw_error **err);

/* The key that signs: `choice` (a name or a file, from --key), else $SWPM_SIGNING_KEY (a key's text or a file), else
 * the default; with none, "no_key". The passphrase is $SWPM_KEY_PASSPHRASE, else it is asked for. */
SW_MUST_CHECK bool sw_keyring_unlock(sw_context *context, const char *choice, sw_secret_key **out, sw_error **err);

/* Fails unless `name` is valid and no key has it. */
SW_MUST_CHECK bool sw_keyring_check_free(sw_context *context, const char *name, sw_error **err);
/* Makes a key; the first becomes the default. Its passphrase is $SWPM_KEY_PASSPHRASE, else it is asked for twice. */
SW_MUST_CHECK bool sw_keyring_create(sw_context *context, const char *name, bool no_passphrase, sw_error **err);
/* The same for the text of a minisign secret key file, which keeps its passphrase. */
SW_MUST_CHECK bool sw_keyring_import(sw_context *context, const char *name, sw_str text, sw_error **err);
SW_MUST_CHECK bool sw_keyring_set_default(sw_context *context, const char *name, sw_error **err);
/* A rotation's note of which key takes over from `name`, so that one cut short goes on with the same key. */
SW_MUST_CHECK bool sw_keyring_set_successor(sw_context *context, const char *name, const char *successor,
                                            sw_error **err);

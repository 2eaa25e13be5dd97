/* Replacing a signing key: each registry logs, under the old key, that the new one takes over all that it owns. */
#pragma once
#include "swpm/sources/registries.h"
#include "swpm/state/keyring.h"

typedef struct {
    const char *from; /* NULL: the default key. */
    const char *to;   /* A key that exists, or a name for a new one. NULL: one is chosen. */
    bool no_passphrase;
    sw_strings registries; /* Empty: all. */
} sw_rotation_options;

typedef struct {
    sw_keyring_entry from, to;
    sw_strings logged;  /* The registries that know of it now. */
    sw_strings skipped; /* Those that never knew the old key. */
} sw_rotation;

/* The new key is stored before any registry hears of it, and becomes the default after the last has. In between, the
 * same call goes on where it stopped. */
SW_MUST_CHECK bool sw_key_rotate(sw_context *context, const sw_registries *registries,
                                 const sw_rotation_options *options, sw_arena *arena, sw_rotation *out, sw_error **err);

/* Ed25519 keys, in minisign's file formats. */
#pragma once
#include "format/support/error.h"

enum { SW_PUBLIC_KEY_BYTES = 32, SW_SIGNATURE_BYTES = 64, SW_KEY_TEXT_LENGTH = 56, SW_KEY_FILE_MAX_BYTES = 4096 };

typedef struct {
    unsigned char bytes[SW_PUBLIC_KEY_BYTES];
} sw_public_key;

typedef struct {
    unsigned char bytes[SW_SIGNATURE_BYTES];
} sw_signature;

typedef struct {
    char text[SW_KEY_TEXT_LENGTH + 1];
} sw_key_text;

/* `RW...`, as on the second line of a minisign public key. Anyone can choose minisign's key id, so here it is derived
 * from the key: one key has one text, and texts can be compared. */
sw_key_text sw_public_key_text(const sw_public_key *key);
/* That derived id, as 16 hex digits. For people to read; too short to trust a key by. */
sw_key_text sw_public_key_id(const sw_public_key *key);
/* That text with any key id, or a whole minisign public key file. Errors have the code "bad_key". */
SW_MUST_CHECK bool sw_public_key_parse(sw_str text, sw_public_key *out, sw_error **err);
/* What a person gives on a command line: that text, or the path of such a file. */
SW_MUST_CHECK bool sw_public_key_from_argument(const char *argument, sw_public_key *out, sw_error **err);
bool sw_public_key_equal(const sw_public_key *a, const sw_public_key *b);
SW_MUST_CHECK bool sw_signature_is_valid(const sw_public_key *key, sw_str message, const sw_signature *signature);

typedef struct sw_secret_key sw_secret_key; /* Threads may share one. */

sw_secret_key *sw_secret_key_generate(void);
sw_secret_key *sw_secret_key_from_seed(const unsigned char seed[32]);
void sw_secret_key_free(sw_secret_key *key); /* Wipes it. Accepts NULL. */
SW_DEFINE_AUTO(sw_secret_key, sw_secret_key_free)

const sw_public_key *sw_secret_key_public(const sw_secret_key *key);
sw_signature sw_sign(const sw_secret_key *key, sw_str message);

/* `text` is a minisign secret key file, or its second line. `passphrase` is NULL for none. Errors have the codes
 * "bad_key", "passphrase_needed" and "wrong_passphrase". */
SW_MUST_CHECK bool sw_secret_key_parse(sw_str text, const char *passphrase, sw_secret_key **out, sw_error **err);
SW_MUST_CHECK bool sw_secret_key_load(int dir_fd, const char *path, const char *passphrase, sw_secret_key **out,
                                      sw_error **err);
/* Each appends a whole file. */
SW_MUST_CHECK bool sw_secret_key_format(const sw_secret_key *key, const char *passphrase, sw_buf *out, sw_error **err);
void sw_secret_key_format_public(const sw_secret_key *key, sw_buf *out);
/* A private, synced file that never replaces another. */
SW_MUST_CHECK bool sw_secret_key_save(int dir_fd, const char *path, const sw_secret_key *key, const char *passphrase,
                                      sw_error **err);

/* For a buffer that holds a secret: `SW_AUTO_SECRET sw_buf text = {0};` is wiped at scope exit. */
void sw_secret_release(sw_buf *secret);
#define SW_AUTO_SECRET __attribute__((cleanup(sw_secret_release)))

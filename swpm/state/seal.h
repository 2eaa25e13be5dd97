/* Keyed digests under a secret of this user's, which tell our own records from ones that arrived with a clone. */
#pragma once
#include "format/support/sha256.h"
#include "swpm/state/context.h"

typedef struct {
    unsigned char bytes[32];
} sw_seal_key;

/* The key for one `purpose`, such as "prefix". The secret behind it is made on first use. */
SW_MUST_CHECK bool sw_seal_key_load(sw_context *context, const char *purpose, sw_seal_key *out, sw_error **err);

sw_digest sw_seal(const sw_seal_key *key, sw_str bytes);
bool sw_seal_matches(const sw_seal_key *key, sw_str bytes, const sw_digest *seal); /* In constant time. */

/* A sealed record is its body and a last line with the seal. */
void sw_seal_append(const sw_seal_key *key, sw_buf *record);
SW_MUST_CHECK bool sw_seal_open(const sw_seal_key *key, sw_str record, sw_str *body);

/* DSSE envelopes. Each signature's `keyid` is the text of its public key, so an envelope shows who signed it.
 * Whether to trust that signer is for the caller to decide. */
#pragma once
#include "format/support/vec.h"
#include "keys/key.h"

enum { SW_ENVELOPE_MAX_SIGNATURES = 8 };

typedef struct {
    sw_str body;                                       /* A NUL follows it. */
    sw_public_key signers[SW_ENVELOPE_MAX_SIGNATURES]; /* Distinct, and at least one: those whose signature holds. */
    size_t signer_count;
} sw_envelope;

/* Appends one line of JSON, with no newline. */
void sw_envelope_write(const char *type, sw_str body, const sw_secret_key *const *keys, size_t key_count, sw_buf *out);
/* Checks the signatures, then the type. Refuses with the code "bad_signature". */
SW_MUST_CHECK bool sw_envelope_open(sw_str text, const char *type, sw_arena *arena, sw_envelope *out, sw_error **err);
bool sw_envelope_is_signed_by(const sw_envelope *envelope, const sw_public_key *key);

/* The bytes that DSSE signs, for a format that stores body and signature in a shorter way. */
void sw_envelope_signed_bytes(const char *type, sw_str body, sw_buf *out);

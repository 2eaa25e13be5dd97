/* The proof that one entry is in a registry's log, complete in itself: checking it takes only the identity. */
#pragma once
#include "keys/log/checkpoint.h"
#include "keys/registry/entry.h"

#define SW_PROOF_MAX_BYTES (2 * SW_MIB)

typedef struct {
    const sw_entry *entry; /* The caller compares its name, version, digests and signer with what is installed. */
    sw_checkpoint checkpoint;
} sw_proof;

/* Proofs from one head end alike. With a memo (zeroed at first, one thread's), that end is checked once. */
typedef struct {
    sw_digest trailer;
    sw_checkpoint checkpoint;
} sw_proof_memo;

/* Borrows `text`. `memo` may be NULL. Failures are SW_REFUSED. */
SW_MUST_CHECK bool sw_proof_check(sw_str text, const sw_digest *identity, sw_proof_memo *memo, sw_arena *arena,
                                  sw_proof *out, sw_error **err);

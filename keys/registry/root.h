/* The chain of roots: from a registry's identity to the keys that speak for it today. */
#pragma once
#include "format/support/sha256.h"
#include "format/support/vec.h"
#include "keys/key.h"

enum { SW_ROOT_MAX_BYTES = 4096, SW_ROOT_MAX_VERSION = 1024 };

typedef struct {
    uint64_t epoch;
    sw_public_key root_key, online_key;
    sw_str text;
} sw_root;

/* Version n is items[n - 1]. A zeroed chain is empty. */
typedef SW_VEC(sw_root) sw_root_chain;

/* Checks each root in `text`, which it borrows, against the one before, and adds it. */
SW_MUST_CHECK bool sw_root_chain_extend(sw_root_chain *chain, sw_str text, sw_arena *arena, sw_error **err);
/* These take a chain that is not empty. */
sw_digest sw_root_chain_identity(const sw_root_chain *chain);
const sw_root *sw_root_chain_newest(const sw_root_chain *chain);
/* Refuses with the code "wrong_identity". */
SW_MUST_CHECK bool sw_identity_check(const sw_digest *actual, const sw_digest *expected, sw_error **err);

/* True for a key that is, or once was, the online key. */
bool sw_root_chain_names_operator(const sw_root_chain *chain, const sw_public_key *key);
void sw_root_chain_write(const sw_root_chain *chain, sw_buf *out);

typedef struct {
    uint64_t epoch;
    const sw_public_key *online_key;
    const sw_secret_key *root_key;
    const sw_secret_key *previous_root_key; /* NULL when the root key stays, and for the first root. */
} sw_root_plan;

/* Appends the root that follows the chain. */
void sw_root_write_next(const sw_root_chain *chain, const sw_root_plan *plan, sw_buf *out);

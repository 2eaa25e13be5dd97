/* The head: the one signed statement of what a registry holds now. */
#pragma once
#include "keys/log/checkpoint.h"
#include "keys/log/note.h"
#include "keys/registry/fetcher.h"
#include "keys/registry/root.h"

enum { SW_HEAD_MAX_BYTES = 64 * 1024 };

typedef struct {
    sw_digest identity;
    uint64_t root_version;
    int64_t signed_at;
    sw_checkpoint checkpoint;
    sw_signature checkpoint_signature; /* So that a reader has the signed checkpoint with no further fetch. */
    sw_file_ref revoked;
    sw_str index, catalog; /* The lines that list the top of each trie. Empty for a trie with no rows. */
    sw_note note;          /* Set by parsing. */
} sw_head;

/* The head of a registry that holds nothing, before it is signed. */
sw_head sw_head_empty(const sw_root_chain *roots);

/* Borrows `text`. Believe nothing in *out until sw_head_check passes. */
SW_MUST_CHECK bool sw_head_parse(sw_str text, sw_head *out, sw_error **err);
/* That it is the head of this chain's registry, under the chain's newest root. */
SW_MUST_CHECK bool sw_head_check(const sw_head *head, const sw_root_chain *roots, sw_error **err);

/* Signs the checkpoint and then the head, and appends the head. */
void sw_head_sign(sw_head *head, const sw_secret_key *online_key, sw_buf *out);
/* Appends the checkpoint as a signed note. */
void sw_head_write_checkpoint(const sw_head *head, const sw_public_key *online_key, sw_buf *out);

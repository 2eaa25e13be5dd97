/* The log's hash tree (RFC 6962, section 2.1) and its proofs of inclusion. */
#pragma once
#include "format/support/sha256.h"

enum { SW_MERKLE_MAX_HEIGHT = 56 };

typedef struct {
    sw_digest siblings[SW_MERKLE_MAX_HEIGHT]; /* From the leaf up. */
    size_t count;
} sw_merkle_path;

sw_digest sw_merkle_leaf(sw_str entry);
sw_digest sw_merkle_node(const sw_digest *left, const sw_digest *right);
/* The root over `count` neighbouring subtrees of one height. */
sw_digest sw_merkle_root(const sw_digest *hashes, size_t count);
/* How many of `count` leaves, at least two, the left side takes. */
uint64_t sw_merkle_split(uint64_t count);

/* True when `path` leads from `leaf`, at `position` of `size`, to `root`. */
SW_MUST_CHECK bool sw_merkle_path_holds(const sw_merkle_path *path, const sw_digest *leaf, uint64_t position,
                                        uint64_t size, const sw_digest *root);

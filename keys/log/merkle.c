/* The log's hash tree. */
#include "keys/log/merkle.h"

sw_digest sw_merkle_leaf(sw_str entry)
{
    sw_hasher hasher;
    sw_hasher_start(&hasher);
    sw_hasher_add(&hasher, "\x00", 1);
    sw_hasher_add(&hasher, entry.data, entry.length);
    return sw_hasher_finish(&hasher);
}

sw_digest sw_merkle_node(const sw_digest *left, const sw_digest *right)
{
    char bytes[1 + 2 * SW_DIGEST_BYTES] = {1};
    memcpy(bytes + 1, left->bytes, SW_DIGEST_BYTES);
    memcpy(bytes + 1 + SW_DIGEST_BYTES, right->bytes, SW_DIGEST_BYTES);
    return sw_sha256((sw_str){bytes, sizeof bytes});
}

uint64_t sw_merkle_split(uint64_t count)
{
    return (uint64_t)1 << (63 - __builtin_clzll(count - 1));
}

sw_digest sw_merkle_root(const sw_digest *hashes, size_t count)
{
    if (count <= 1)
        return count == 0 ? sw_sha256(SW_STR("")) : hashes[0];
    const size_t split = sw_merkle_split(count);
    const sw_digest left = sw_merkle_root(hashes, split);
    const sw_digest right = sw_merkle_root(hashes + split, count - split);
    return sw_merkle_node(&left, &right);
}

bool sw_merkle_path_holds(const sw_merkle_path *path, const sw_digest *leaf, uint64_t position, uint64_t size,
                          const sw_digest *root)
{
    if (position >= size)
        return false;
    sw_digest hash = *leaf;
    size_t used = 0;
    for (uint64_t last = size - 1; last > 0; last /= 2, position /= 2) {
        if (position == last && position % 2 == 0)
            continue; /* The last subtree of its height, with no sibling: it moves up as it is. */
        if (used == path->count)
            return false;
        const sw_digest *sibling = &path->siblings[used++];
        hash = position % 2 ? sw_merkle_node(sibling, &hash) : sw_merkle_node(&hash, sibling);
    }
    return used == path->count && sw_digest_equal(&hash, root);
}

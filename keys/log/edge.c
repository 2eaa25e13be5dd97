/* The right edge of a log. */
#include "keys/log/edge.h"
#include "keys/log/merkle.h"

unsigned sw_log_edge_append(sw_log_edge *edge, const sw_digest *leaf)
{
    sw_digest hash = *leaf;
    unsigned level = 0;
    for (; level < SW_TILE_LEVELS; level++) {
        const unsigned width = sw_tile_at_edge(level, edge->size).width;
        edge->hashes[level][width] = hash;
        if (width + 1 < SW_TILE_WIDTH)
            break;
        hash = sw_merkle_root(edge->hashes[level], SW_TILE_WIDTH);
    }
    edge->size++;
    return level;
}

sw_digest sw_log_edge_root(const sw_log_edge *edge)
{
    /* The tree is a complete subtree for each bit of its size, the smallest on the right. */
    sw_digest root = sw_merkle_root(NULL, 0);
    bool started = false;
    for (unsigned level = 0; level < SW_TILE_LEVELS; level++) {
        for (unsigned end = sw_tile_at_edge(level, edge->size).width; end > 0; end &= end - 1) {
            const unsigned start = end & (end - 1);
            const sw_digest subtree = sw_merkle_root(edge->hashes[level] + start, end - start);
            root = started ? sw_merkle_node(&subtree, &root) : subtree;
            started = true;
        }
    }
    return root;
}

sw_str sw_log_edge_bytes(const sw_log_edge *edge, sw_tile tile)
{
    return (sw_str){(const char *)edge->hashes[tile.level], tile.width * sizeof(sw_digest)};
}

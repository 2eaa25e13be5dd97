/* The right edge of a log: its partial tiles, which are all that it takes to append to it and to know its root. */
#pragma once
#include "format/support/sha256.h"
#include "keys/log/tile.h"

/* A zeroed one is the empty log. */
typedef struct {
    uint64_t size;
    sw_digest hashes[SW_TILE_LEVELS][SW_TILE_WIDTH];
} sw_log_edge;

/* Returns how many levels, from 0 up, have a tile that this leaf filled. Each such tile is still whole in `hashes`,
 * until the next call. */
unsigned sw_log_edge_append(sw_log_edge *edge, const sw_digest *leaf);
sw_digest sw_log_edge_root(const sw_log_edge *edge);
/* The bytes of a tile at the edge, or of one that was just filled. */
sw_str sw_log_edge_bytes(const sw_log_edge *edge, sw_tile tile);

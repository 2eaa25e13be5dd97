/* The log's files (C2SP tlog-tiles): which tile holds what, its path, and the bundles of entries. */
#pragma once
#include "format/support/buf.h"

enum {
    SW_TILE_HEIGHT = 8,
    SW_TILE_WIDTH = 1 << SW_TILE_HEIGHT,
    SW_TILE_LEVELS = 7,
    SW_BUNDLE_MAX_BYTES = SW_TILE_WIDTH * (2 + UINT16_MAX),
};

typedef struct {
    unsigned level;
    uint64_t index;
    unsigned width; /* 0: the log has no such tile. */
} sw_tile;

typedef struct {
    char text[64];
} sw_tile_name;

/* The tile at `level` above the entry at `position`, in a log of `size`. */
sw_tile sw_tile_above(uint64_t position, unsigned level, uint64_t size);
/* The partial tile that ends `level`. */
sw_tile sw_tile_at_edge(unsigned level, uint64_t size);

sw_tile_name sw_tile_path(sw_tile tile);   /* "tile/0/x001/234.p/5" */
sw_tile_name sw_bundle_path(sw_tile tile); /* "tile/entries/x001/234.p/5", for a tile of level 0. */

void sw_bundle_add(sw_buf *bundle, sw_str entry); /* At most 65535 bytes. */
/* Fills `entries`. False unless the bundle holds exactly `width` of them. */
SW_MUST_CHECK bool sw_bundle_split(sw_str bundle, unsigned width, sw_str entries[SW_TILE_WIDTH]);

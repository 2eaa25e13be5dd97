/* A log as one checkpoint fixes it, read from tiles that are each checked against that checkpoint before use. */
#pragma once
#include "format/support/map.h"
#include "keys/log/checkpoint.h"
#include "keys/log/edge.h"
#include "keys/log/merkle.h"

typedef struct sw_log_view sw_log_view;

/* Gives the bytes of a tile, which need last only until the next call. */
typedef bool sw_tile_source(void *user, sw_tile tile, sw_str *out, sw_error **err);

/* It lives in the arena. The functions below refuse a tile that does not fit with the code "bad_tile". */
sw_log_view *sw_log_view_new(sw_arena *arena, const sw_checkpoint *checkpoint, sw_tile_source *source, void *user);

SW_MUST_CHECK bool sw_log_view_edge(sw_log_view *view, const sw_log_edge **out, sw_error **err);
/* The root over the entries from `start` up to `end`, which must be a subtree of the log now or at an earlier size.
 * One entry's hash, and the root when the log had `end` entries, are both such. Besides the edge, it reads only tiles
 * above the entry at `end - 1`. */
SW_MUST_CHECK bool sw_log_view_hash(sw_log_view *view, uint64_t start, uint64_t end, sw_digest *out, sw_error **err);
/* Besides the edge, it reads only tiles above `position`, which must be in the log. */
SW_MUST_CHECK bool sw_log_view_path(sw_log_view *view, uint64_t position, sw_merkle_path *out, sw_error **err);

/* A log read from checked tiles. */
#include "keys/log/log_view.h"

/* A tile's hashes and every complete subtree over them, as a heap: node n has the children 2n and 2n + 1. */
typedef struct {
    uint64_t id;
    sw_digest nodes[2 * SW_TILE_WIDTH];
} checked_tile;

struct sw_log_view {
    sw_arena *arena;
    sw_checkpoint checkpoint;
    sw_tile_source *source;
    void *user;
    sw_log_edge *edge; /* NULL until it is checked. */
    sw_map tiles;      /* From id to checked_tile. */
};

sw_log_view *sw_log_view_new(sw_arena *arena, const sw_checkpoint *checkpoint, sw_tile_source *source, void *user)
{
    sw_log_view *view = SW_ARENA_NEW(arena, sw_log_view);
    *view = (sw_log_view){.arena = arena, .checkpoint = *checkpoint, .source = source, .user = user};
    return view;
}

static bool refuse_tile(sw_tile tile, sw_error **err)
{
    return sw_error_refuse(err, "bad_tile", "`%s` is not what the log's signed checkpoint covers",
                           sw_tile_path(tile).text);
}

static bool read_hashes(sw_log_view *view, sw_tile tile, sw_digest *out, sw_error **err)
{
    sw_str bytes;
    if (!view->source(view->user, tile, &bytes, err))
        return false;
    if (bytes.length != tile.width * sizeof(sw_digest))
        return refuse_tile(tile, err);
    memcpy(out, bytes.data, bytes.length);
    return true;
}

bool sw_log_view_edge(sw_log_view *view, const sw_log_edge **out, sw_error **err)
{
    if (!view->edge) {
        sw_log_edge *edge = SW_ARENA_NEW(view->arena, sw_log_edge);
        edge->size = view->checkpoint.size;
        for (unsigned level = 0; level < SW_TILE_LEVELS; level++) {
            const sw_tile tile = sw_tile_at_edge(level, edge->size);
            if (tile.width > 0 && !read_hashes(view, tile, edge->hashes[level], err))
                return false;
        }
        const sw_digest root = sw_log_edge_root(edge);
        if (!sw_digest_equal(&root, &view->checkpoint.root))
            return sw_error_refuse(err, "bad_tile", "the log's newest tiles are not what its signed checkpoint covers");
        view->edge = edge;
    }
    *out = view->edge;
    return true;
}

static void fill_subtrees(checked_tile *checked, size_t width)
{
    for (size_t row = SW_TILE_WIDTH / 2; row > 0; row /= 2) {
        width /= 2;
        for (size_t node = row; node < row + width; node++)
            checked->nodes[node] = sw_merkle_node(&checked->nodes[2 * node], &checked->nodes[2 * node + 1]);
    }
}

/* A partial tile is checked with the whole edge; a full one by its hash in the tile above it. */
static bool tile_above(sw_log_view *view, uint64_t position, unsigned level, const checked_tile **out, sw_error **err)
{
    const sw_tile tile = sw_tile_above(position, level, view->checkpoint.size);
    const uint64_t id = tile.index * SW_TILE_LEVELS + level;
    *out = sw_map_get(&view->tiles, (sw_str){(const char *)&id, sizeof id});
    if (*out)
        return true;

    checked_tile *checked = SW_ARENA_NEW(view->arena, checked_tile);
    checked->id = id;
    const checked_tile *parent = NULL;
    if (tile.width < SW_TILE_WIDTH) {
        const sw_log_edge *edge = NULL;
        if (!sw_log_view_edge(view, &edge, err))
            return false;
        memcpy(checked->nodes + SW_TILE_WIDTH, edge->hashes[level], tile.width * sizeof(sw_digest));
    } else if (!tile_above(view, position, level + 1, &parent, err) ||
               !read_hashes(view, tile, checked->nodes + SW_TILE_WIDTH, err)) {
        return false;
    }
    fill_subtrees(checked, tile.width);
    if (parent && !sw_digest_equal(&checked->nodes[1], &parent->nodes[SW_TILE_WIDTH + tile.index % SW_TILE_WIDTH]))
        return refuse_tile(tile, err);

    sw_map_set(view->arena, &view->tiles, (sw_str){(const char *)&checked->id, sizeof id}, checked);
    *out = checked;
    return true;
}

bool sw_log_view_hash(sw_log_view *view, uint64_t start, uint64_t end, sw_digest *out, sw_error **err)
{
    const uint64_t count = end - start;
    if (count == 0) {
        *out = sw_merkle_root(NULL, 0);
    } else if ((count & (count - 1)) == 0) {
        const unsigned height = (unsigned)__builtin_ctzll(count);
        const uint64_t row = SW_TILE_WIDTH >> (height % SW_TILE_HEIGHT);
        const checked_tile *tile = NULL;
        if (!tile_above(view, start, height / SW_TILE_HEIGHT, &tile, err))
            return false;
        *out = tile->nodes[row + (start >> height) % row];
    } else {
        const uint64_t middle = start + sw_merkle_split(count);
        sw_digest left;
        sw_digest right;
        if (!sw_log_view_hash(view, start, middle, &left, err) || !sw_log_view_hash(view, middle, end, &right, err))
            return false;
        *out = sw_merkle_node(&left, &right);
    }
    return true;
}

static bool add_siblings(sw_log_view *view, uint64_t position, uint64_t start, uint64_t end, sw_merkle_path *out,
                         sw_error **err)
{
    if (end - start == 1)
        return true;
    const uint64_t middle = start + sw_merkle_split(end - start);
    if (position < middle)
        return add_siblings(view, position, start, middle, out, err) &&
               sw_log_view_hash(view, middle, end, &out->siblings[out->count++], err);
    return add_siblings(view, position, middle, end, out, err) &&
           sw_log_view_hash(view, start, middle, &out->siblings[out->count++], err);
}

bool sw_log_view_path(sw_log_view *view, uint64_t position, sw_merkle_path *out, sw_error **err)
{
    out->count = 0;
    return add_siblings(view, position, 0, view->checkpoint.size, out, err);
}

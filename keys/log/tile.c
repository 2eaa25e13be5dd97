/* Tiles' positions and paths, and entry bundles. */
#include "keys/log/tile.h"
#include <inttypes.h>
#include <stdio.h>

sw_tile sw_tile_above(uint64_t position, unsigned level, uint64_t size)
{
    const uint64_t hashes = size >> (level * SW_TILE_HEIGHT);
    const uint64_t index = position >> ((level + 1) * SW_TILE_HEIGHT);
    const uint64_t first = index * SW_TILE_WIDTH;
    const uint64_t width = hashes > first ? SW_MIN(hashes - first, SW_TILE_WIDTH) : 0;
    return (sw_tile){.level = level, .index = index, .width = (unsigned)width};
}

sw_tile sw_tile_at_edge(unsigned level, uint64_t size)
{
    return sw_tile_above(size, level, size);
}

static sw_tile_name path_in(const char *folder, sw_tile tile)
{
    sw_tile_name name;
    char *const end = name.text + sizeof name.text;
    char *next = name.text + snprintf(name.text, sizeof name.text, "tile/%s/", folder);
    uint64_t unit = 1;
    while (tile.index / unit >= 1000)
        unit *= 1000;
    for (; unit > 1; unit /= 1000)
        next += snprintf(next, (size_t)(end - next), "x%03" PRIu64 "/", tile.index / unit % 1000);
    next += snprintf(next, (size_t)(end - next), "%03" PRIu64, tile.index % 1000);
    if (tile.width < SW_TILE_WIDTH)
        (void)snprintf(next, (size_t)(end - next), ".p/%u", tile.width);
    return name;
}

sw_tile_name sw_tile_path(sw_tile tile)
{
    const char folder[] = {(char)('0' + tile.level), '\0'};
    return path_in(folder, tile);
}

sw_tile_name sw_bundle_path(sw_tile tile)
{
    return path_in("entries", tile);
}

void sw_bundle_add(sw_buf *bundle, sw_str entry)
{
    const unsigned char length[] = {(unsigned char)(entry.length >> 8), (unsigned char)entry.length};
    sw_buf_add_bytes(bundle, length, sizeof length);
    sw_buf_add(bundle, entry);
}

bool sw_bundle_split(sw_str bundle, unsigned width, sw_str entries[SW_TILE_WIDTH])
{
    for (unsigned i = 0; i < width; i++) {
        if (bundle.length < 2)
            return false;
        const size_t end = 2 + ((size_t)(unsigned char)bundle.data[0] << 8 | (unsigned char)bundle.data[1]);
        if (bundle.length < end)
            return false;
        entries[i] = sw_str_slice(bundle, 2, end);
        bundle = sw_str_slice(bundle, end, bundle.length);
    }
    return bundle.length == 0;
}

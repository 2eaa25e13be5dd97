/* An open-addressed hash map. Keys come from strangers, so a large map hashes with a secret seed. */
#include "format/support/map.h"
#include <sodium.h>

enum { FIRST_SLOTS = 16, SEEDED_FROM_SLOTS = 1024 };

static uint32_t *find_slot(const sw_map *map, sw_str key)
{
    uint64_t hash;
    crypto_shorthash((unsigned char *)&hash, (const unsigned char *)(key.data ? key.data : ""), key.length, map->seed);
    for (;; hash++) {
        uint32_t *slot = &map->slots[hash & (map->slot_count - 1)];
        if (*slot == 0 || sw_str_equal(map->entries.items[*slot - 1].key, key))
            return slot;
    }
}

static void grow(sw_arena *arena, sw_map *map)
{
    map->slot_count = SW_MAX(map->slot_count * 4, FIRST_SLOTS);
    map->slots = SW_ARENA_ARRAY(arena, uint32_t, map->slot_count);
    if (map->slot_count >= SEEDED_FROM_SLOTS)
        randombytes_buf(map->seed, sizeof map->seed);
    for (size_t i = 0; i < map->entries.count; i++)
        *find_slot(map, map->entries.items[i].key) = (uint32_t)i + 1;
}

void *sw_map_get(const sw_map *map, sw_str key)
{
    const uint32_t position = map->slots ? *find_slot(map, key) : 0;
    return position ? map->entries.items[position - 1].value : NULL;
}

void sw_map_set(sw_arena *arena, sw_map *map, sw_str key, const void *value)
{
    if (map->entries.count * 2 >= map->slot_count)
        grow(arena, map);
    uint32_t *slot = find_slot(map, key);
    if (*slot == 0) {
        SW_PUSH(arena, &map->entries, (sw_map_entry){.key = key});
        *slot = (uint32_t)map->entries.count;
    }
    map->entries.items[*slot - 1].value = (void *)value;
}

void *sw_map_find(const sw_map *map, const char *key)
{
    return sw_map_get(map, sw_str_from(key));
}

void sw_map_put(sw_arena *arena, sw_map *map, const char *key, const void *value)
{
    sw_map_set(arena, map, sw_str_from(key), value);
}

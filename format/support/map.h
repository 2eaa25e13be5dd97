/* A hash map from bytes to pointers that lives in an arena. A zeroed one is empty. */
#pragma once
#include "format/support/vec.h"

typedef struct {
    sw_str key;
    void *value;
} sw_map_entry;

typedef struct {
    SW_VEC(sw_map_entry) entries; /* In order of insertion, for SW_EACH. */
    uint32_t *slots;
    size_t slot_count;
    unsigned char seed[16];
} sw_map;

void *sw_map_get(const sw_map *map, sw_str key); /* NULL when absent. */
/* Borrows `key`, which must last as long as the map. Replaces an earlier value. */
void sw_map_set(sw_arena *arena, sw_map *map, sw_str key, const void *value);

/* The same, for keys that are C strings. */
void *sw_map_find(const sw_map *map, const char *key);
void sw_map_put(sw_arena *arena, sw_map *map, const char *key, const void *value);

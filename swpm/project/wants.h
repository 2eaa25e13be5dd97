/* The `skills` of swpm.yaml: what a project asks for. */
#pragma once
#include "format/support/json.h"
#include "format/support/map.h"

typedef struct {
    const char *name;
    const char *key;              /* The name as the file spells it. NULL for one that is not there yet. */
    const char *range, *registry; /* From a registry. Either may be NULL. */
    const char *source, *path;    /* Or from git, a folder or a package file; `path` is within git. */
    sw_strings except_agents;
    bool changed, removed; /* By this command. */
} sw_want;

/* A map from name to sw_want, which belongs to the arena and borrows `settings`. */
SW_MUST_CHECK bool sw_wants_read(const json_t *settings, sw_arena *arena, sw_map *out, sw_error **err);
sw_want *sw_wants_find(const sw_map *wants, const char *name); /* NULL when absent or removed. */
/* Writes those that were changed or removed into the file's text. */
SW_MUST_CHECK bool sw_wants_write(const sw_map *wants, const json_t *settings, sw_buf *text, sw_error **err);

/* Refuses a key that is not among `known`, which ends in NULL: a misspelt one would be ignored in silence. */
SW_MUST_CHECK bool sw_keys_check(const json_t *object, const char *const *known, sw_error **err);

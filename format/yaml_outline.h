/* Where the entries of one map stand in the text of a YAML file. Positions are byte offsets. */
#pragma once
#include "format/support/error.h"
#include "format/support/vec.h"

typedef struct {
    const char *key;
    size_t start, key_end, end; /* `end` is that of the value's last token. */
    size_t column;
    sw_strings comments; /* Those inside the value, each from its `#`. */
} sw_yaml_entry;

typedef struct {
    size_t depth; /* How many keys of the path lead to this map. */
    bool flow;    /* Written in braces, from `start` to `end`. */
    size_t start, end;
    size_t parent_key_end; /* When `depth` is above 0. */
    sw_strings comments;   /* All inside it. */
    SW_VEC(sw_yaml_entry) entries;
} sw_yaml_outline;

/* Outlines the deepest map along `path` that has entries. `text` is valid YAML in UTF-8, with no BOM. */
SW_MUST_CHECK bool sw_yaml_outline_read(sw_str text, const char *const *path, sw_arena *arena, sw_yaml_outline *out,
                                        sw_error **err);

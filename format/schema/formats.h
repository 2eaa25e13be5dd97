/* The values of `format` that are enforced. */
#pragma once
#include "format/support/str.h"

typedef struct {
    const char *name;
    const char *example;
    bool (*accepts)(sw_str text);
} sw_schema_format;

const sw_schema_format *sw_schema_format_find(const char *name); /* NULL for one that is only a note. */

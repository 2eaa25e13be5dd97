/* The files that `swpm new` starts a skill with. */
#pragma once
#include "format/support/error.h"
#include "format/support/vec.h"

typedef struct {
    const char *name;        /* Valid. */
    const char *dialect;     /* "skill-md", "python" or "skillware"; NULL for the first. */
    const char *description; /* NULL for the template's. */
    const char *folder;      /* Must not exist, or be empty. */
} sw_scaffold_options;

/* The folder appears whole or not at all. *files lists what is in it. */
SW_MUST_CHECK bool sw_scaffold_create(const sw_scaffold_options *options, sw_arena *arena, sw_strings *files,
                                      sw_error **err);

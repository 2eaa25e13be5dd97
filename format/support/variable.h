/* Environment variables, of which an empty one counts as unset. */
#pragma once
#include <stdlib.h>

static inline const char *sw_variable(const char *name, const char *fallback)
{
    const char *value = getenv(name);
    return value && *value ? value : fallback;
}

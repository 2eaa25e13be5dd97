/* One version of a name that the resolver may choose. */
#pragma once
#include "format/skill.h"

typedef struct {
    const char *name;
    const char *version; /* NULL, as for most git skills, meets every range. */
    sw_dependencies dependencies;
    const char *obstacle; /* Why it cannot be chosen, such as "is yanked"; or NULL. */
    bool refused;         /* That obstacle is one of trust or policy. */
    const void *data;     /* The caller's. */
} sw_candidate;
typedef SW_VEC(sw_candidate) sw_candidates;
